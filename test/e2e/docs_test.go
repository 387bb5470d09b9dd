package e2e

import (
	gocmp "cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	h "omptel/test/harness"
)

func pages() []string {
	docs, _ := filepath.Glob(h.Path("docs/*.md"))
	dev, _ := filepath.Glob(h.Path("docs/dev/*.md"))
	return append(slices.Concat(docs, dev), h.Path("README.md"), h.Path("CHANGELOG.md"))
}

// found returns the sorted set of a pattern's first group in some files.
func found(t *testing.T, pattern string, paths ...string) (all []string) {
	for _, path := range paths {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(h.Read(t, path), -1) {
			all = append(all, match[1])
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func TestDocumentedCommandsRun(t *testing.T) {
	t.Parallel()
	heat, tuned, ran := h.Build(t, "examples/heat.c"), h.Build(t, "examples/heat_tuned.c"), 0
	for _, page := range pages() {
		t.Run(filepath.Base(page), func(t *testing.T) {
			var c collector
			dir := t.TempDir()
			h.Must(t, dir, "cp", heat, tuned, ".")
			h.Must(t, dir, "ln", "-s", h.Path("examples"), ".")
			path := filepath.Dir(h.Omptel) + ":" + os.Getenv("PATH")
			if strings.Contains(h.Read(t, page), "\nduckdb ") {
				path += ":" + h.NeedConda(t, "duckdb") + "/bin"
			}
			local := strings.NewReplacer("http://127.0.0.1:4318", c.url(t, "http"), "$HOME/.local/share/doc/omptel", h.Path("."), "clang -g", "clang-22 -g", "$HOME/.local", h.Path("dist"), "make ", "make -n -C "+h.Path(".")+" MAKE=true ")
			for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(h.Read(t, page), -1) {
				h.Must(t, dir, "PATH="+path, "bash", "-e", "-c", local.Replace(block[1]))
				ran++
				if strings.Contains(block[1], "4318") && c.count() == 0 {
					t.Errorf("%s sent nothing:\n%s", page, block[1])
				}
			}
			for _, config := range found(t, "(?s)```yaml\n(.*?)```", page) {
				h.Write(t, filepath.Join(dir, "omptel.yaml"), config)
				h.Must(t, dir, h.Omptel, "diff", "offload.json", "offload.json")
			}
		})
	}
	if ran < 10 {
		t.Errorf("only %d blocks were found", ran)
	}
}

func TestDocsMatchTheCode(t *testing.T) {
	settings, reference := h.Path("tool/settings.c"), []string{h.Path("docs/configuration.md"), h.Path("docs/dev/processes.md")}
	emitter, _ := filepath.Glob(h.Path("emitter/*.go"))
	model, _ := filepath.Glob(h.Path("internal/model/*.go"))
	emitter = slices.DeleteFunc(append(emitter, model...), func(path string) bool { return strings.HasSuffix(path, "_test.go") })
	const attribute = `((?:omp|omptel|code|thread|service|host|process|telemetry|mpi|batch|cicd|vcs)\.[a-z0-9_.]+|ip)`
	for what, sides := range map[string][2][]string{
		"variables":  {found(t, `"(OMPTEL_[A-Z_]+)"`, settings), found(t, "(?m)^\\| `(OMPTEL_[A-Z_]+)`", reference...)},
		"mentions":   {found(t, `"(OMPTEL_[A-Z_]+)"`, settings), found(t, `\b(OMPTEL_[A-Z_]+)`, pages()...)},
		"attributes": {found(t, `"`+attribute+`"`, emitter...), found(t, "`"+attribute+"`", h.Path("docs/spans.md"))},
	} {
		if difference := cmp.Diff(sides[0], sides[1]); difference != "" || len(sides[0]) == 0 {
			t.Errorf("%s, in the code (-) and the docs (+):\n%s", what, difference)
		}
	}
	for _, setting := range found(t, `\{"(OMPTEL_[A-Z_]+", "[^"]+)"`, settings) {
		name, value, _ := strings.Cut(setting, `", "`)
		if len(found(t, "(?m)^\\| `("+name+")` .* \\| `"+value+"` \\|$", reference...)) != 1 {
			t.Errorf("the docs do not give %s as the default of %s", value, name)
		}
	}

	var help string
	for _, command := range []string{"run", "report", "export", "compare", "baseline", "diff", "clean", "doctor", "fix", "dump"} {
		help += h.Must(t, "", h.Omptel, command, "--help").Stdout
	}
	for _, flag := range found(t, "`(?:omptel [a-z]+ )?(--[a-z-]+)", pages()...) {
		h.Contains(t, help, flag+" ")
	}
	version := strings.Fields(h.Must(t, "", h.Omptel, "--version").Stdout)[1]
	for _, file := range []string{"CHANGELOG.md", "docs/install.md", "docs/ci.md", "examples/ci/github.yml", "build/conda/recipe.yaml", "build/spack/packages/omptel/package.py"} {
		h.Contains(t, h.Read(t, h.Path(file)), version)
	}
	for _, target := range found(t, "`make ([a-z-]+)", pages()...) {
		h.Contains(t, h.Read(t, h.Path("Makefile")), "\n"+target+":")
	}
	for _, page := range pages() {
		for _, link := range found(t, `\]\(([^):]+)\)`, page) {
			file, anchor, _ := strings.Cut(link, "#")
			text := h.Read(t, filepath.Join(filepath.Dir(page), gocmp.Or(file, filepath.Base(page))))
			if anchor != "" && !strings.Contains(strings.ToLower(text), "# "+strings.ReplaceAll(anchor, "-", " ")+"\n") {
				t.Errorf("%s links to %s, which has no such heading", page, link)
			}
		}
	}
}
