package cli

import (
	"testing"
	"time"
)

func TestAgesAsPeopleTypeThem(t *testing.T) {
	const day = 24 * time.Hour
	for typed, want := range map[string]time.Duration{
		"30d": 30 * day, "12h": 12 * time.Hour, "2w": 14 * day, "1.5 d": 36 * time.Hour, " 30 Days ": 30 * day, "1 week": 7 * day,
		"1d12h": 36 * time.Hour, "1h 30m": 90 * time.Minute, "5 mins": 5 * time.Minute, "0s": 0, "500ms": time.Second / 2, "7D": 7 * day,
	} {
		if got, err := parseAge(typed); got != want || err != nil {
			t.Errorf("%q is %v, %v, and not %v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"", "30", "0", "d", "-1d", "6M", "1 month", "1,5d", "1d12", "1e3s", "99999999w", "3 ds"} {
		if got, err := parseAge(typed); err == nil {
			t.Errorf("%q is taken as %v", typed, got)
		}
	}
}
