package source

import (
	"strings"
	"testing"
)

func TestOnlyCertainArgumentsAreNamed(t *testing.T) {
	a, b, c := Parameter{"a", PlainArray, 0}, Parameter{"b", PlainArray, 0}, Parameter{"c", PlainArray, 0}
	fixed, described := Parameter{"fixed", PlainArray, 80}, Parameter{"described", Described, 0}
	plain, group := Argument{Bytes: 16}, Argument{Bytes: 48, HasMembers: true}
	clause := func(name string, bytes uint64) Argument { return Argument{Name: name, InClause: true, Bytes: bytes} }
	for name, test := range map[string]struct {
		lists     [][]Parameter
		arguments []Argument
		want      string
	}{
		"all are listed":           {[][]Parameter{{a, b}}, []Argument{plain, plain}, "a,b"},
		"one is missing":           {[][]Parameter{{a, b}}, []Argument{plain, plain, plain}, ",,"},
		"one is too many":          {[][]Parameter{{a, b, c}}, []Argument{plain, plain}, ","},
		"a size tells":             {[][]Parameter{{a, fixed}}, []Argument{plain, {Bytes: 80}, plain}, "a,fixed,"},
		"a descriptor tells":       {[][]Parameter{{described, a}}, []Argument{plain, group, plain}, ",described,a"},
		"a clause tells":           {[][]Parameter{{a, b}}, []Argument{plain, clause("b", 16), plain}, "a,b,"},
		"a later list tells":       {[][]Parameter{{a}, {b, fixed}}, []Argument{plain, {Bytes: 80}, group, plain}, "b,fixed,,a"},
		"a clause may rename":      {[][]Parameter{{fixed}}, []Argument{clause("local", 80), {Bytes: 80}}, "local,"},
		"a renamed one keeps name": {[][]Parameter{{fixed, a}}, []Argument{clause("local", 80), plain}, "local,a"},
	} {
		(&Site{Parameters: test.lists}).NameArguments(test.arguments)
		var names []string
		for _, argument := range test.arguments {
			names = append(names, argument.Name)
		}
		if got := strings.Join(names, ","); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
