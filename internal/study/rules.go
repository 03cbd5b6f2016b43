package study

import (
	"iter"
	"math"
	"reflect"
	"strings"
)

// Rules are the thresholds that turn counts into verdicts. study.toml explains each.
type Rules struct {
	CVE struct {
		WindowMonths int `toml:"window_months"`
	} `toml:"cve"`
	Surface struct {
		BestMax      int `toml:"best_max"`
		WorstMin     int `toml:"worst_min"`
		TightCeiling int `toml:"tight_ceiling"`
	} `toml:"surface"`
	Disclosure struct {
		EarlyDays int `toml:"early_days"`
		LateDays  int `toml:"late_days"`
	} `toml:"disclosure"`
	Pin struct {
		CurrentDays int `toml:"current_days"`
		GraceDays   int `toml:"grace_days"`
		FrozenDays  int `toml:"frozen_days"`
	} `toml:"pin"`
	Qualify struct {
		FailEscapes int `toml:"fail_escapes"`
		FailLeaks   int `toml:"fail_leaks"`
		FailLayers  int `toml:"fail_layers"`
	} `toml:"qualify"`
	Replay struct {
		Count      int `toml:"count"`
		MaxMinutes int `toml:"max_minutes"`
	} `toml:"replay"`
}

// All yields each threshold under its key, such as "pin.frozen_days".
func (r *Rules) All() iter.Seq2[string, *int] {
	return func(yield func(string, *int) bool) {
		for group, thresholds := range reflect.ValueOf(r).Elem().Fields() {
			for field, value := range thresholds.Fields() {
				if !yield(group.Tag.Get("toml")+"."+field.Tag.Get("toml"), value.Addr().Interface().(*int)) {
					return
				}
			}
		}
	}
}

const (
	// unset tells a threshold that was left out from one of zero.
	unset        = math.MinInt
	maxThreshold = 10_000
)

func unsetRules() Rules {
	var r Rules
	for _, threshold := range r.All() {
		*threshold = unset
	}
	return r
}

func (r *Rules) validate(file source) error {
	var errs []error
	for key, threshold := range r.All() {
		group, name, _ := strings.Cut(key, ".")
		least := 1
		if threshold == &r.Pin.GraceDays || threshold == &r.Disclosure.EarlyDays || threshold == &r.Disclosure.LateDays || threshold == &r.Surface.BestMax {
			least = 0
		}
		switch {
		case *threshold == unset:
			errs = append(errs, file.atKey("rules."+group, "rules.%s is missing: add %s under [rules.%s]", key, name, group))
		case *threshold < least || *threshold > maxThreshold:
			errs = append(errs, file.atKey("rules."+key, "rules.%s is %d: choose from %d to %d", key, *threshold, least, maxThreshold))
		}
	}
	switch {
	case errs != nil:
		return firstErrors(errs)
	case r.Surface.BestMax >= r.Surface.WorstMin:
		return file.atKey("rules.surface.best_max", "rules.surface.best_max must be below worst_min")
	case r.Pin.CurrentDays >= r.Pin.FrozenDays:
		return file.atKey("rules.pin.current_days", "rules.pin.current_days must be below frozen_days")
	}
	return nil
}
