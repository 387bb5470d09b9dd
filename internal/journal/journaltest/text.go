package journaltest

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/journal/schema"
)

// SaveText writes a journal from its text form into a temporary folder. The
// form is that of omptel dump --events, so a real trace can be pasted:
//
//	fact "pid=7"
//	source 2 heat.c:10 step             # site 2 is that line of that function
//	source 6 a.c:3 f omp_target_alloc   # site 6 calls that routine
//	variable 4 u[0:n]                   # site 4 names that variable
//	0 device begin device=0 "generic-64bit"
//	10 thread=1 target begin id=1 kind=1 site=2
//	25 thread=1 target end id=1 kind=1
//
// A field that is left out is 0, and so is the thread.
func SaveText(t testing.TB, text string) (path string) {
	t.Helper()
	var facts journal.Facts
	var records []Record
	sites := map[string]map[string]any{}
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "# ")
		switch words := strings.Fields(line); {
		case len(words) == 0:
		case words[0] == "fact":
			facts = append(facts, string(quotedText(t, line)))
		case words[0] == "source":
			file, number, _ := strings.Cut(words[2], ":")
			sites[words[1]] = map[string]any{"file": file, "line": json.Number(number), "function": words[3]}
			if len(words) > 4 {
				sites[words[1]]["routine"] = words[4]
			}
		case words[0] == "variable":
			sites[words[1]] = map[string]any{"variable": words[2]}
		default:
			records = append(records, ParseRecord(t, line))
		}
	}
	w := New(facts...)
	for _, r := range records {
		w.Add(r)
	}
	path = Save(t, w.Bytes())
	identity := facts.Text("pid") + "@" + facts.Text("start")
	stored, err := json.Marshal(map[string]any{"version": 1, "journal": identity, "sites": sites})
	if err == nil {
		err = os.WriteFile(path+".sites", stored, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// ParseRecord reads one record's text form.
func ParseRecord(t testing.TB, line string) (r Record) {
	t.Helper()
	head, _, _ := strings.Cut(line, `"`)
	words := strings.Fields(head)
	r.Time = int64(parseNumber(t, words[0], nil))
	r.Text = quotedText(t, line)
	var layout schema.Record
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		named := slices.IndexFunc(schema.Records, func(r schema.Record) bool { return r.Name == word })
		field := slices.IndexFunc(layout.Fields, func(f schema.Field) bool { return f.Key() == key || f.Name == key })
		endpoint := slices.Index([]string{"", "begin", "end", "beginend"}, word)
		switch {
		case key == "thread":
			r.Thread = uint32(parseNumber(t, value, nil))
		case named >= 0 && r.Type == 0:
			layout = schema.Records[named]
			r.Type = journal.Type(layout.Type)
			r.Fields = make([]uint64, len(layout.Fields))
		case endpoint > 0:
			r.Endpoint = ompt.Endpoint(endpoint)
		case field >= 0:
			r.Fields[field] = parseNumber(t, value, layout.Fields[field].Words)
		default:
			t.Fatalf("%q has no meaning in: %s", word, line)
		}
	}
	return r
}

func parseNumber(t testing.TB, text string, words []string) uint64 {
	if i := slices.Index(words, text); i >= 0 {
		return uint64(i)
	}
	if signed, err := strconv.ParseInt(text, 0, 64); err == nil {
		return uint64(signed)
	}
	unsigned, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		t.Fatal(err)
	}
	return unsigned
}

// quotedText returns the Go string literal that ends a line, or nil.
func quotedText(t testing.TB, line string) []byte {
	start := strings.Index(line, `"`)
	if start < 0 {
		return nil
	}
	var text string
	if _, err := fmt.Sscanf(line[start:], "%q", &text); err != nil {
		t.Fatalf("%v in: %s", err, line)
	}
	return []byte(text)
}
