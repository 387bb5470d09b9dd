package match

import (
	"regexp"
	"strconv"
	"strings"
)

// madeUpName is what compilers and demanglers call a lambda or a type without a name.
// Its groups are the numbers, which change when another is written above it.
var madeUpName = regexp.MustCompile(`\$_(\d+)\b` +
	`|\{(?:lambda|unnamed type)[^{}]*#(\d+)\}` +
	`|'(?:lambda|unnamed)(\d*)'` +
	`|\((?:lambda|(?:unnamed|anonymous) \w+) at .*?:(\d+):(\d+)\)`)

// unnumbered returns a function's name with one word for every lambda in it, and
// the lambdas' numbers. Those tell which of two lambdas comes first, and nothing else.
func unnumbered(function string) (name string, numbers []int) {
	for strings.ContainsAny(function, "${'") || strings.Contains(function, " at ") {
		found := madeUpName.FindAllStringSubmatchIndex(function, -1)
		if found == nil {
			break
		}
		var plain strings.Builder
		end := 0
		for _, at := range found {
			plain.WriteString(function[end:at[0]] + "(lambda)")
			end = at[1]
			for group := 2; group < len(at); group += 2 {
				if at[group] < 0 {
					continue
				}
				number, err := strconv.Atoi(function[at[group]:at[group+1]])
				if err != nil {
					number = -1 // 'lambda' comes before 'lambda0'
				}
				numbers = append(numbers, number)
			}
		}
		function = plain.String() + function[end:] // a lambda's parameters may name another, so look again
	}
	return function, numbers
}
