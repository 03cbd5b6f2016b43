package probe

// Hello is the reply to "sandprobe hello".
type Hello struct {
	Kernel string // its release, as uname gives it
}
