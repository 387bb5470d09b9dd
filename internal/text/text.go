// Package text formats quantities and foreign strings for people.
// It imports no other package of omptel's.
package text

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
)

// Valid replaces what is not UTF-8, which would fail a whole OTLP batch.
func Valid(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// Line makes a string from the traced program safe on a terminal and in a line of a log.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '?'
		}
		return r
	}, s)
}

// ShellWord quotes s for a command that the user will paste.
func ShellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Shorten cuts the middle out of s so that it has at most n characters.
func Shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	runes := []rune(s)
	if len(runes) <= n {
		return s
	}
	return string(runes[:n/2]) + "…" + string(runes[len(runes)-(n-n/2-1):])
}

// Count writes a number with commas.
func Count(n uint64) string { return humanize.Comma(int64(n)) }

// ParseCount reads a count such as 50000, 50k or 2M.
func ParseCount(s string) (uint64, error) {
	if strings.ContainsAny(s, "bBiI") {
		return 0, fmt.Errorf("%s is a size, not a count", s)
	}
	return humanize.ParseBytes(s)
}

// Plural writes a count and a noun, given in the singular.
func Plural[N int | uint64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y") && !endsInVowel(strings.TrimSuffix(noun, "y")):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "s"), strings.HasSuffix(noun, "ch"):
		noun += "es"
	default:
		noun += "s"
	}
	return Count(uint64(n)) + " " + noun
}

func endsInVowel(s string) bool { return strings.TrimRight(s, "aeiou") != s }

// FirstFew lists at most so many names, and counts the others.
func FirstFew(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Bytes writes a size in binary units.
func Bytes(n uint64) string { return humanize.IBytes(n) }

// Nearest returns the choice that is the fewest edits away from a mistyped word.
func Nearest(word string, choices []string) string {
	return slices.MinFunc(choices, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}

// Duration writes nanoseconds with three significant digits.
func Duration(ns int64) string {
	value, unit := float64(ns), "ns"
	for _, larger := range []string{"µs", "ms", "s"} {
		if value < 999.5 {
			break
		}
		value, unit = value/1000, larger
	}
	if value >= 999.5 {
		return fmt.Sprintf("%.0f %s", value, unit)
	}
	return fmt.Sprintf("%.3g %s", value, unit)
}

// WriteJSON writes a value indented, and with C++'s angle brackets left readable.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// Percent is a part of a whole, with no decimals.
func Percent[N int64 | uint64](part, whole N) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(whole))
}
