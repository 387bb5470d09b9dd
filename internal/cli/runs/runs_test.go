package runs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omptel/internal/cli/runs"
	"omptel/internal/journal/journaltest"
)

// enterFolder makes the working folder a new one, with a file for each line:
//
//	journal NAME RUN START [FACT...]   NAME.omptel, of a process that started at that nanosecond
//	record RUN START [SERIES]          what omptel run leaves
//	link NAME TARGET                   NAME.omptel, which leads to TARGET.omptel
//	text FILE                          a file that omptel did not write
func enterFolder(t *testing.T, lines ...string) {
	t.Chdir(t.TempDir())
	for i, line := range lines {
		var err error
		switch w := strings.Fields(line); w[0] {
		case "journal":
			facts := append(w[4:], "OMPTEL_RUN_ID="+w[2], "start="+w[3], fmt.Sprint("pid=", i+1))
			err = os.WriteFile(w[1]+".omptel", journaltest.New(facts...).Bytes(), 0o666)
		case "record":
			var start int64
			if _, err = fmt.Sscan(w[2], &start); err == nil {
				err = runs.Record{ID: w[1], Start: time.Unix(0, start), Program: "my app", Series: strings.Join(w[3:], "")}.Save(".")
			}
		case "link":
			err = os.Symlink(w[2]+".omptel", w[1]+".omptel")
		case "text":
			err = os.WriteFile(w[1], []byte("some text"), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

// choose describes the chosen runs as RUN[JOURNAL...], followed by the notes; or the error.
func choose(paths string, choice runs.Choice) string {
	found, err := runs.Find(strings.Fields(paths)...)
	if err != nil {
		return "error: " + err.Error()
	}
	chosen, notes, err := found.Choose(choice)
	if err != nil {
		return "error: " + err.Error()
	}
	var parts []string
	for _, r := range chosen {
		var names []string
		for _, j := range r.Journals {
			names = append(names, strings.TrimSuffix(filepath.Base(j.Path), ".omptel"))
		}
		parts = append(parts, fmt.Sprint(r.ID, names))
	}
	return strings.Join(append(parts, notes...), " ")
}

func TestChoose(t *testing.T) {
	type files = []string
	var (
		two         = files{"journal a new 2", "journal b old 1"}
		series      = files{"record r1 1 s", "journal a r1 1", "record r2 2 s", "journal b r2 2"}
		lax, strict = runs.Choice{}, runs.Choice{Strict: true}
	)
	for _, c := range []struct {
		name   string
		files  files
		paths  string
		choice runs.Choice
		want   string // an error need only begin so
	}{
		{"by rank", files{"journal a r 1 PMI_RANK=10", "journal b r 2 PMI_RANK=2", "text notes.txt"}, ".", strict, "r[b a]"},
		{"then by start", files{"journal a r 2", "journal b r 1"}, ".", strict, "r[b a]"},
		{"a journal counts once", files{"journal a r 1", "link b a"}, ". a.omptel", strict, "r[a]"},
		{"the newest", two, ".", lax, "new[a] . holds 2 runs; using the newest, new (see --run and --all)"},
		{"all, oldest first", two, ".", runs.Choice{All: true}, "old[b] new[a]"},
		{"by id", two, ".", runs.Choice{ID: "old"}, "old[b]"},
		{"named files", two, "a.omptel b.omptel", strict, "old[b] new[a]"},
		{"unknown id", two, ".", runs.Choice{ID: "x"}, "error: .: no run has the id x; the newest: new, old"},
		{"strict does not guess", two, ".", strict, "error: . holds 2 runs: choose one with --run ID"},
		{"strict takes a series", series, ".", strict, "r1[a] r2[b]"},
		{"series and another run", append(series, "journal c r3 3"), ".", strict, "error: . holds 3 runs"},
		{"series by id", append(series, "journal c r3 3"), ".", runs.Choice{ID: "s"}, "r1[a] r2[b]"},
		{"id that is no file name", files{"record ../a/b 1", "journal a ../a/b 1"}, ".", strict, "../a/b[a]"},
		{"an old trace is not the newest run's", append(two, "record last 3"), ".", lax,
			"error: run last left no trace, because no process loaded the tool; to learn why: omptel doctor -- 'my app'"},
		{"empty folder", nil, ".", lax, "error: .: no journal (*.omptel) is there"},
		{"missing file", nil, "a.omptel", lax, "error: a.omptel: no such file"},
		{"foreign file in a folder", files{"journal a r 1", "text x.omptel"}, ".", lax, "r[a] skipping x.omptel: not an omptel journal"},
		{"foreign file by name", files{"journal a r 1", "text x.omptel"}, "a.omptel x.omptel", lax, "error: x.omptel: not an omptel journal"},
	} {
		t.Run(c.name, func(t *testing.T) {
			enterFolder(t, c.files...)
			got := choose(c.paths, c.choice)
			if isError := strings.HasPrefix(c.want, "error: "); !strings.HasPrefix(got, c.want) || !isError && got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestMissingRanks(t *testing.T) {
	for _, c := range []struct {
		size    int
		present []int
		want    string
	}{
		{0, []int{3}, ""},
		{2, []int{0, 1}, ""},
		{4, []int{1, 2}, "run r lacks 2 of its 4 ranks (0, 3)"},
		{100, []int{0}, "run r lacks 99 of its 100 ranks (1, 2, 3, 4, 5, 6, 7, 8, …)"},
	} {
		var files []string
		for _, rank := range c.present {
			files = append(files, fmt.Sprintf("journal %d r 1 PMI_RANK=%[1]d PMI_SIZE=%d", rank, c.size))
		}
		enterFolder(t, files...)
		found, err := runs.Find(".")
		if err != nil {
			t.Fatal(err)
		}
		// Advice may follow the list.
		if got, _, _ := strings.Cut(found.Runs[0].MissingRanks(), ";"); got != c.want {
			t.Errorf("ranks %v of %d: got %q, want %q", c.present, c.size, got, c.want)
		}
	}
}
