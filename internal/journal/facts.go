package journal

import (
	"strconv"
	"strings"
)

// Facts are the key=value strings that describe the traced process.
type Facts []string

// All returns every value of a key, in order.
func (f Facts) All(key string) []string {
	var values []string
	for _, fact := range f {
		if k, value, _ := strings.Cut(fact, "="); k == key {
			values = append(values, value)
		}
	}
	return values
}

// Text returns the value of the first of the keys that has one, or "".
func (f Facts) Text(keys ...string) string {
	for _, key := range keys {
		if values := f.All(key); len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

// Number is Text for an integer.
func (f Facts) Number(keys ...string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(f.Text(keys...)), 10, 64)
	return n, err == nil
}
