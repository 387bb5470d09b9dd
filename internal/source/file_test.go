package source

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Sites share a file if their resolvers share the Modules, and only for as long as the file stays the same.
func TestSitesOfOneModulesShareTheirFiles(t *testing.T) {
	journalPath := begin(t, "app").Path
	path := filepath.Join(t.TempDir(), "a.c")
	stored := fmt.Sprintf(`{"version":1,"journal":"7@9","sites":{"2":{"file":%q,"built":%d,"tail_calls":{"f":[{}]}}}}`,
		path, time.Now().Add(time.Hour).UnixNano())
	write := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(journalPath+".sites", stored)
	write(path, "one")

	parses := 0
	expect := func(site *Site, wantText string, wantParses int) {
		t.Helper()
		text := Parsed(site.ReadFile(path, anySize), func(text string) string {
			parses++
			return text
		})
		if text != wantText || parses != wantParses {
			t.Errorf("got %q after %d parses, want %q after %d", text, parses, wantText, wantParses)
		}
	}
	site := resolver(t, journalPath).Site(2)
	expect(site, "one", 1)
	tailCall := *site.TailCalls["f"][0]
	tailCall.Built = site.Built
	expect(&tailCall, "one", 1)
	expect(resolver(t, journalPath).Site(2), "one", 2)
	write(path, "three")
	expect(site, "three", 3)
	if site.ReadFile(path, int64(len("three"))-1) != nil {
		t.Error("a file was read that is larger than the limit")
	}
}
