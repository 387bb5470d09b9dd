package compare

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func load(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "omptel.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	var c Config
	return &c, c.Load(path)
}

func TestConfigDecides(t *testing.T) {
	for text, want := range map[string]int{
		"":                                    1,
		"tolerance: 5%":                       0,
		"tolerance: 4.9 %":                    1,
		"\ufefftolerance:\r\n  copies: 5\r\n": 0,
		"tolerance: {default: 9%, h2d_copies: 0}": 1,
		"ignore: a.c:10":     0,
		"ignore: [src/*, g]": 0,
		"ignore: [a.c:20]":   1,
		"tolerance: 5%\nbudgets: [{copies: 305}, {copies: 105, site: 'a.c:10'}]": 0,
		"tolerance: 5%\nbudgets: [{site: f, h2d_copies: 304}]":                   1,
	} {
		c, err := load(t, text)
		if err != nil {
			t.Fatal(err)
		}
		if r := Compare(run(100, 200), run(105, 200), c); len(r.Regressions) != want {
			t.Errorf("%q gave %d regressions", text, len(r.Regressions))
		}
	}
}

func TestConfigErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"timing: true\ntolerence: 5%":            `:2: unknown key "tolerence"; did you mean "tolerance"?`,
		"budgets:\n  - site: a\n    h2d_byte: 1": `:3: unknown key "h2d_byte"; did you mean "h2d_bytes"?`,
		"budgets:\n  - bytes: 1,5 MiB":           `:2: "1,5 MiB" is not a size`,
		"tolerance: 0.05":                        `:1: "0.05" is not a percentage`,
		"ignore: a\nignore: b":                   `:2: "ignore" is given twice`,
		"a: 1\n<<<<<<< HEAD\n":                   ":2: the file has merge-conflict markers",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestConfigMeansWhatItsPlainFormMeans(t *testing.T) {
	const budgets = "budgets: [{site: f, bytes: 4 MiB}, {site: g, bytes: 4 MiB}]"
	for text, plain := range map[string]string{
		"---\nignore: a\n---\n---\n# nothing\n---\nbudgets: {copies: 1}\n---\n":   "ignore: a\nbudgets: {copies: 1}",
		"ignore: a\n...\nignore: b\n...\n":                                        "ignore: [a, b]",
		"tolerance: 5%\n---\ntolerance: {default: 5 %, kernels: 1}":               "tolerance: {default: 5%, kernels: 1}",
		"tolerance: {h2d_bytes: 0}\n---\ntolerance: {bytes: 5%}":                  "tolerance: {h2d_bytes: 0, d2h_bytes: 5%, d2d_bytes: 5%}",
		"budgets: {site: f, bytes: 4 MiB}\n---\nbudgets: {site: g, bytes: 4 MiB}": budgets,

		"x-a: &a [a, b]\nignore: [*a, &c c]\nwrappers: *c":                                  "ignore: [a, b, c]\nwrappers: [c]",
		".a: &a a\n---\nignore: *a":                                                         "ignore: a",
		"budgets: [{site: f, bytes: &n 4 MiB}, {site: g, bytes: *n}]":                       budgets,
		"budgets: [&f {site: f, bytes: 4 MiB}, {site: g, <<: *f}]":                          budgets,
		"x-f: &f {site: f, bytes: 4 MiB}\nx-g: &g {site: g}\nbudgets: [*f, {<<: [*g, *f]}]": budgets,
		".a: &a {timing: true, ignore: a}\n.b: &b {<<: *a, ignore: b}\n<<: *b":              "timing: true\nignore: b",
		".a: &a {kernels: 1, bytes: 1%}\ntolerance: {<<: *a, kernels: 2}":                   "tolerance: {kernels: 2, bytes: 1%}",

		"budgets:\u00a0\n-\u00a0site:\u00a0f\u00a0# a\u00a0b\n  bytes: 4\u00a0MiB\n- {site: g, bytes: 4\u202fMiB}": budgets,
		"ignore:\t# a\tb\n\t\n\t# c\n\u00a0\n  -\ta\t\n  - b\u200b\n\ufefftiming:\ttrue":                           "ignore: [a, b]\ntiming: true",
		"{\n\t\"ignore\": [\n\t\t\"a\"\n\t]\n}":                                                                    "ignore: a",
	} {
		got, err := load(t, text)
		want, plainErr := load(t, plain)
		if err != nil || plainErr != nil {
			t.Errorf("%q gave %v, %v", text, err, plainErr)
		} else if diff := cmp.Diff(want, got, cmp.AllowUnexported(Config{}, tolerance{})); diff != "" {
			t.Errorf("%q:\n%s", text, diff)
		}
	}
}

func TestConfigReadsWrappers(t *testing.T) {
	c, err := load(t, "wrappers: forall\n---\nwrappers: [layer.h, 'Kokkos::*']")
	if got := strings.Join(c.Wrappers, " "); err != nil || got != "forall layer.h Kokkos::*" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestConfigRefusesWhatItCouldMisread(t *testing.T) {
	bomb := "x-0: &a0 [a]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("x-%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"tolerance: 5%\n---\ntolerance: 6%", `:3: the tolerance "default" has another value in line 1`},
		{"timing: true\n---\ntiming: false", ":3: timing has another value in line 1"},
		{"ignore: a\n---\nbudget: {copies: 1}", `:3: unknown key "budget"`},
		{"budgets:\n- site: f\n- copies: 0", ":2: the budget for f has no limit"},
		{"```yaml\nignore: a\n```", ":1: the file has a Markdown code fence"},
		{"common: &a [a]", "begins with x-"},
		{"ignore: &a [b, *a]", ":1: the alias *a is inside its own anchor"},
		{"budgets: &a\n  <<: *a", ":2: the alias *a is inside its own anchor"},
		{bomb + "ignore: *a40", "stand for more than 16 MiB"},
		{"ignore:\n  - *.h", ":2: a pattern that begins with * needs quotes"},
		{"tolerance:\n\tbytes: 1%", ":2: the line is indented with a tab"},
		{"ignore:\n  - a\n    \t- b", ":3: the line is indented with a tab"},
		{"ignore:\n\u00a0\u00a0- a", ":2: the line is indented with a no-break space (U+00A0)"},
		{"ignore:\n  - my\u00a0file.c", `:2: the pattern "my file.c" has a no-break space`},
		{"budgets: {site: 'a.c\u00a0', copies: 1}", `:1: the pattern "a.c " has a no-break space`},
		{"wrappers: a\u200bb", `:1: the pattern "ab" has a zero-width space`},
		{"ignore: a\tb", "has a tab"},
		{"budgets: {copies: 1\u202f000}", "(the line has a no-break space (U+202F))"},
		{"# a\u2028budgets: {copies: 1}", ":1: the line has an unusual line break (U+2028)"},
		{strings.Repeat("#", maxConfigMiB<<20+1), "too large: the limit is 4 MiB for a config"},
	} {
		if _, err := load(t, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q gave %v, want %q", c.text, err, c.want)
		}
	}
	if err := new(Config).Load("/dev/zero"); err == nil || !strings.Contains(err.Error(), "the limit is 4 MiB") {
		t.Errorf("/dev/zero gave %v", err)
	}
}
