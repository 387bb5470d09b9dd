package cli

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	agePart  = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\s*([a-zA-Z]+)\s*`)
	ageUnits = map[string]time.Duration{
		"ms": time.Millisecond,
		"s":  time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour,
		"d": 24 * time.Hour, "day": 24 * time.Hour,
		"w": 7 * 24 * time.Hour, "week": 7 * 24 * time.Hour,
	}
)

// parseAge reads an age as people type it: 30d, "1.5 days" or 1d12h. Go's durations have no days.
func parseAge(typed string) (time.Duration, error) {
	var total float64
	for rest := strings.TrimSpace(typed); ; {
		part := agePart.FindStringSubmatch(rest)
		if part == nil {
			return 0, errors.New("give a number and a unit, such as 30d, 12h or 2w")
		}
		name := strings.ToLower(part[2])
		unit, ok := ageUnits[name]
		if !ok && len(name) > 2 {
			unit, ok = ageUnits[strings.TrimSuffix(name, "s")]
		}
		if !ok || part[2] == "M" { // that may be meant as months
			return 0, errors.New("the units are s, m (minutes), h, d and w")
		}
		number, _ := strconv.ParseFloat(part[1], 64) // one that is too large is infinite
		total += number * float64(unit)
		if total >= math.MaxInt64 {
			return 0, errors.New("that is too long")
		}
		rest = rest[len(part[0]):]
		if rest == "" {
			return time.Duration(total), nil
		}
	}
}
