package compare

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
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
