package baseline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func load(t *testing.T, content string) (*Baseline, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "base.json")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoadTakesEditedFiles(t *testing.T) {
	f := &Site{File: "a.c", Function: "f<é>", Line: 9, Kind: "target", Count: 2, Work: Counts{H2DBytes: 1<<63 + 1}}
	g := &Site{File: "a.c", Function: "g", Line: 10, Kind: "update", Scheduled: true, Work: Counts{}}
	var out strings.Builder
	if err := (&Baseline{Schema: 1, Sites: []*Site{g, f}}).Write(&out); err != nil {
		t.Fatal(err)
	}
	written := out.String()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(written)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"as written":        written,
		"CRLF":              strings.ReplaceAll(written, "\n", "\r\n"),
		"a byte-order mark": "\ufeff" + written,
		"UTF-16":            utf16,
		"no empty work":     strings.Replace(written, `"work": {}`, `"work": null`, 1),
		"an unknown field":  strings.Replace(written, "{", `{"comment": "=======",`, 1),
	} {
		t.Run(name, func(t *testing.T) {
			b, err := load(t, content)
			if err != nil {
				t.Fatal(err)
			}
			expect(t, &Baseline{Schema: 1, Sites: []*Site{f, g}}, b)
		})
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                     "base.json: the file is empty",
		"{\n<<<<<<< HEAD\n}":      "base.json:2: the file has merge-conflict markers",
		"{\r\n\r\n=======\r\n}":   "base.json:3: the file has merge-conflict markers",
		"{\n\"sites\": [],\n,}":   "base.json:3: not a journal, nor a baseline's JSON",
		"{\n\"processes\": -1.5}": "base.json:2: processes cannot be a number",
		`{"omptel_baseline": 99, "sites": "other"}`: "base.json: written by a newer omptel: its format is 99",
		`{"omptel_baseline": 1}`:                    "base.json: not a baseline",
		`{"omptel_baseline": 1, "sites": [null]}`:   "base.json: not a baseline",
		`{"schema": 1, "sites": []}`:                "base.json: not a baseline",
		`[]`:                                        "base.json: not a baseline",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
