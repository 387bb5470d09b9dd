// Package settings reads the OMPTEL_ variables that the command needs as well as
// the library. The grammar is that of tool/settings.c, and
// test/e2e/settings_test.go holds both to one table of cases. The package imports
// no other of omptel's.
package settings

import (
	"fmt"
	"math"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// MaxSpans reads OMPTEL_MAX_SPANS. set is false if the variable is unset or
// empty, and also if it is not a count, which err then says.
func MaxSpans() (n uint64, set bool, err error) {
	text := variable("OMPTEL_MAX_SPANS")
	if text == "" {
		return 0, false, nil
	}
	n, set = parse(text, counts)
	if !set {
		return 0, false, fmt.Errorf("OMPTEL_MAX_SPANS=%s is not a count", text)
	}
	return n, true, nil
}

// FlushTimeout reads OMPTEL_FLUSH_TIMEOUT. A bad value gives the default, as it
// does in the library, which has warned of it.
func FlushTimeout() time.Duration {
	if n, ok := parse(variable("OMPTEL_FLUSH_TIMEOUT"), durations); ok {
		return time.Duration(n)
	}
	return 5 * time.Second
}

// Check reports whether OMPTEL_CHECK is on.
func Check() bool {
	return slices.Contains([]string{"1", "true", "on", "yes"}, strings.ToLower(variable("OMPTEL_CHECK")))
}

func variable(name string) string { return strings.Trim(os.Getenv(name), " \t\r\n") }

var (
	counts    = map[string]int64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12}
	durations = map[string]int64{"": 1e9, "ms": 1e6, "s": 1e9, "sec": 1e9, "m": 60e9, "min": 60e9, "h": 3600e9}
	quantity  = regexp.MustCompile(`^([0-9]*)\.?([0-9]*)[ \t]*([a-zA-Z]*)$`)
)

// parse reads digits with an optional point, and then a unit. It rounds down.
func parse(text string, units map[string]int64) (uint64, bool) {
	const maxDigits, maxValue = 19, math.MaxInt64 / 2
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	digits := parts[1] + parts[2]
	decimals := int64(len(parts[2]))
	unit, known := units[strings.ToLower(parts[3])]
	if !known || digits == "" || len(digits) > maxDigits {
		return 0, false
	}
	n, _ := new(big.Int).SetString(digits, 10)
	n.Mul(n, big.NewInt(unit))
	n.Quo(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(decimals), nil))
	if n.Cmp(big.NewInt(maxValue)) > 0 {
		return 0, false
	}
	return n.Uint64(), true
}
