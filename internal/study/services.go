package study

// Services holds the base URLs of the advisory services.
type Services struct{}

// AdvisoryMatcher says how records name an engine.
type AdvisoryMatcher struct{}
