package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// spell writes tokens with spaces between, and the line before each one that is on another than the last.
func spell(tokens []Token) string {
	var words []string
	line := 1
	for _, token := range tokens {
		if token.Line != line {
			line = token.Line
			words = append(words, fmt.Sprint("@", line))
		}
		if token.Kind == Newline {
			token.Text = "¶"
		}
		words = append(words, token.Text)
	}
	return strings.Join(words, " ")
}

func TestC(t *testing.T) {
	for text, want := range map[string]string{
		"p->a$b<<=1.5e-3+1'000-0x1p+2":    "p -> a$b <<= 1.5e-3 + 1'000 - 0x1p+2 ¶",
		"a - -b; c---d; x</**/=y":         "a - - b ; c -- - d ; x < = y ¶",
		"\ufeff#if A \\\r\n  && B\r\n\fx": "# if A @2 && B ¶ @3 x ¶",
		"a // b \\\n c\nd /* e\n */ f":    "a @2 ¶ @3 d @4 f ¶",
		"f(\"a\\\"\\\nb\", '\"');":        `f ( "a\"b" @2 , '"' ) ; ¶`,
		"u8R\"x()\" /*\n)x\"+1":           "u8R\"x()\" /*\n)x\" @2 + 1 ¶",
		"#error it's {\nx":                "# error it ' s { ¶ @2 x ¶",
	} {
		if got := spell(C(text)); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestScanCKeepsThePartsApart(t *testing.T) {
	got := spell(slices.Collect(ScanC("p->a = 1.5e-3 \\\n// b \\\nc")))
	if want := `p - > a = 1 . 5e - 3 \ ¶ @2 ¶ @3 c`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFortran(t *testing.T) {
	sentinels := map[LineKind]string{OpenMP: "omp: ", Conditional: "$: ", CompilerDirective: "!: ", Preprocessor: "#: "}
	for _, c := range []struct {
		form       Language
		text, want string
	}{
		{FreeForm, "X(1)=1.5D-3_dp**2 .AND. a/=b ! c", "x ( 1 ) = 1.5d-3_dp ** 2 .and. a /= b"},
		{FreeForm, "call f(a, & ! it's\n! b\n & c)\nx", "call f ( a , @3 c ) | @4 x"},
		{FreeForm, "print *, 'A!;&\n&b', \"'\"", `print * , 'A!; @2 b' , "'"`},
		{FreeForm, "a; b\nc", "shared a | shared b | @2 c"},
		{FreeForm, "a; &\nb\nc", "shared a | shared @2 b | @3 c"},
		{FreeForm, "!$OMP target &\n!$omp& if(a)\n!$ b\n!DIR$ unroll", "omp: target @2 if ( a ) | $: @3 b | !: @4 dir$ unroll"},
		{FreeForm, "#define A 1 & 2;\nb", "#: define a 1 & 2 ; | @2 b"},
		{FixedForm, "c$omp target\nC note\n*$omp+ if(a)\n      b\n     1 = 2", "omp: target @3 if ( a ) | @4 b @5 = 2"},
		{FixedForm, fmt.Sprintf("%-72s00000010\n      b", "      a"), "a | @2 b"},
		{FixedForm, "      a\n     \f\n      b", "a | @3 b"}, // a blank that counts as a mark in column 6
	} {
		var statements []string
		for _, s := range Fortran(c.text, c.form) {
			text := sentinels[s.Kind] + spell(s.Tokens)
			if s.SharesLine {
				text = "shared " + text
			}
			statements = append(statements, text)
		}
		if got := strings.Join(statements, " | "); got != c.want {
			t.Errorf("%q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestLanguageOf(t *testing.T) {
	for file, want := range map[string]Language{"a.cpp": CFamily, "f90": CFamily, "a.F90": FreeForm, "a.F": FixedForm} {
		if got := LanguageOf(file); got != want {
			t.Errorf("%s is in language %d, want %d", file, got, want)
		}
	}
}
