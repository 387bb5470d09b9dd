package source

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
)

// begin returns a journal whose site 2 lies in a module at a path, and whose site 4 is a name.
func begin(t *testing.T, module string) *journaltest.Growing {
	g := journaltest.NewGrowing(t, "pid=7", "start=9")
	g.Add(`1 module number=1 ` + strconv.Quote("ab\x00"+module) + `
		2 site number=2 module=1 offset=0x10 role=1
		3 site number=4 role=3 ";u[0:n];a.c;3;1;;"`)
	return g
}

func resolver(t *testing.T, path string) *Resolver {
	file, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	modules := new(Modules)
	t.Cleanup(func() { modules.Close(); _ = file.Close() })
	return NewResolver(file, modules, DWARFAlways)
}

func TestSitesFile(t *testing.T) {
	const stored = `{"version":1,"journal":"7@9","sites":{"2":{"file":"a.c","line":3,"function":"f"}}}`
	const unresolved, gone = "app+0x10", "app: it is gone"
	for name, c := range map[string]struct {
		file, label string
		warnings    []string
		untouched   bool
	}{
		"stored":     {stored, "f a.c:3", nil, false},
		"partial":    {strings.Replace(stored, `"line"`, `"partial":true,"line"`, 1), "f a.c:3", nil, false},
		"null entry": {`{"version":1,"journal":"7@9","sites":{"2":null}}`, unresolved, []string{gone}, false},
		"damaged":    {stored[:40], unresolved, []string{".sites: it is damaged", gone}, true},
		"foreign":    {strings.Replace(stored, "7@9", "7@8", 1), unresolved, []string{"another journal", gone}, true},
		"newer":      {strings.Replace(stored, ":1,", ":3,", 1), unresolved, []string{"a newer omptel", gone}, true},
		"format 2":   {string(withSum([]byte(strings.Replace(stored, ":1,", ":2,", 1)))), "f a.c:3", nil, false},
		"no sum":     {strings.Replace(stored, ":1,", ":2,", 1), unresolved, []string{"checksum", gone}, true},
	} {
		t.Run(name, func(t *testing.T) {
			path := begin(t, filepath.Join(t.TempDir(), "app")).Path
			if err := os.WriteFile(path+".sites", []byte(c.file), 0o666); err != nil {
				t.Fatal(err)
			}
			r := resolver(t, path)
			r.ResolveNew()
			if label, warnings := r.Site(2).Label(), r.Warnings(); label != c.label || len(warnings) != len(c.warnings) {
				t.Fatalf("site %q, warnings %q", label, warnings)
			}
			for i, want := range c.warnings {
				if got := r.Warnings()[i]; !strings.Contains(got, want) {
					t.Errorf("warning %q lacks %q", got, want)
				}
			}
			if err := r.Store(); err != nil {
				t.Fatal(err)
			}
			after, _ := os.ReadFile(path + ".sites")
			if (string(after) == c.file) != c.untouched || strings.Contains(string(after), "u[0:n]") == c.untouched {
				t.Errorf("the file became %s", after)
			}
			// A failure is not stored, since the module may come back.
			again := resolver(t, path)
			if label := again.Site(2).Label(); label != c.label || label == unresolved && len(again.Warnings()) == 0 {
				t.Errorf("the next reading gave %q and %q", label, again.Warnings())
			}
		})
	}
}

func TestNoFlippedBitOfASitesFileIsBelieved(t *testing.T) {
	path := begin(t, filepath.Join(t.TempDir(), "app")).Path
	file, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	good := withSum([]byte(`{"version":2,"journal":"7@9","sites":{"2":{"file":"a.c","line":3,"function":"f"}},"respelled":true}`))
	for bit := -1; bit < 8*len(good); bit++ {
		flipped := slices.Clone(good)
		if bit >= 0 {
			flipped[bit/8] ^= 1 << (bit % 8)
		}
		if err := os.WriteFile(path+".sites", flipped, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := loadSites(file); (err == nil) != (bit < 0) {
			t.Errorf("%s: %v", flipped, err)
		}
	}
}

// After a crash, the stored sites may be all that a reading needs until it has closed the journal.
func TestSiteThatIsNotStoredOutlastsTheJournal(t *testing.T) {
	path := begin(t, "app").Path
	if err := os.WriteFile(path+".sites", []byte(`{"version":1,"journal":"7@9","sites":{"4":{}}}`), 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := journal.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	r := NewResolver(file, new(Modules), DWARFAlways)
	if err := errors.Join(r.Store(), file.Close()); err != nil {
		t.Fatal(err)
	}
	if got := r.Site(2).Label(); got != "app+0x10" {
		t.Errorf("the site is %q", got)
	}
}

func TestUnusableModuleWarnsOnce(t *testing.T) {
	other, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for module, why := range map[string]string{
		filepath.Join(t.TempDir(), "app"): "it is gone", t.TempDir(): "it is not a file", other: "it has been rebuilt since the run",
	} {
		g := begin(t, module)
		g.Add("4 site number=6 module=1 offset=0x20")
		r := resolver(t, g.Path)
		r.ResolveNew()
		if got := strings.Join(r.Warnings(), "\n"); got != "no source lines for "+module+": "+why || r.Site(6).Where() != filepath.Base(module)+"+0x20" {
			t.Errorf("site %+v, warnings %q", r.Site(6), got)
		}
	}
}

func TestResolverFollowsTheJournal(t *testing.T) {
	g := begin(t, "app")
	r := resolver(t, g.Path)
	if !r.ResolveNew() || r.ResolveNew() {
		t.Error("sites must be new exactly once")
	}
	if got := r.Site(6).Label(); got != "unknown" {
		t.Errorf("a site with no record is %q", got)
	}
	g.Add(`
		4 site number=6 role=3 ";v;a.c;3;1;;"
		5 site number=8 role=3 ";unknown;unknown;0;0;;"
		6 site number=10 role=3 ";\xff;a.c;3;1;;"`)
	for number, want := range map[uint32]string{0: "", 4: "u[0:n]", 6: "v", 8: "", 10: "\ufffd"} {
		if got := r.Site(number).Variable; got != want {
			t.Errorf("site %d names %q, want %q", number, got, want)
		}
	}
}
