// Command generate writes the files that follow from the table of records in
// package schema. Run it by `go generate ./internal/journal`.
package main

import (
	"bytes"
	"embed"
	"fmt"
	"go/format"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"omptel/internal/journal/schema"
)

//go:embed *.tmpl
var sources embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"upper": strings.ToUpper,
	"camel": camel,
	"add":   func(a, b int) int { return a + b },
}).ParseFS(sources, "*.tmpl"))

// manualTables matches the generated part of docs/dev/journal.md.
var manualTables = regexp.MustCompile(`(?s)<!-- generated .*<!-- end of generated -->\n`)

func main() {
	const root = "../.."
	files, err := generate(root)
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns what each file should hold, by its path below root.
func generate(root string) (map[string][]byte, error) {
	const header, accessors, manual = "tool/journal_records.h", "internal/journal/records.go", "docs/dev/journal.md"
	files := map[string][]byte{}
	for _, path := range []string{header, accessors, manual} {
		var out bytes.Buffer
		table := map[string]any{"Records": schema.Records, "Enums": schema.Enums}
		if err := templates.ExecuteTemplate(&out, filepath.Base(path)+".tmpl", table); err != nil {
			return nil, err
		}
		files[path] = out.Bytes()
	}
	page, err := os.ReadFile(filepath.Join(root, manual))
	if err != nil {
		return nil, err
	}
	if !manualTables.Match(page) {
		return nil, fmt.Errorf("%s has lost the comments around its generated tables", manual)
	}
	files[manual] = manualTables.ReplaceAllLiteral(page, files[manual])
	files[accessors], err = format.Source(files[accessors])
	return files, err
}

// camel turns target_task into TargetTask.
func camel(name string) string {
	var out strings.Builder
	for word := range strings.SplitSeq(name, "_") {
		if word == "id" {
			word = "ID"
		}
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return out.String()
}
