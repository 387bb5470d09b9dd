package e2e

import (
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// A package belongs to the folder that holds it, and may import from that folder and from earlier layers.
var layers = [][]string{
	{"internal/text", "internal/version", "internal/settings"},
	{"internal/journal"},
	{"internal/source"},
	{"internal/model"},
	{"correlate", "internal/analysis"},
	{"internal/pipeline", "internal/match"},
	{"internal/profile"},
	{"internal/gate", "internal/fix", "emitter"},
	{"internal/comparison"},
	{"internal/output"},
	{"internal/live", "internal/cli"},
	{"tool", "cmd"},
	{"."},
}

// These imports are allowed in some folders only.
var confined = map[string][]string{"go.opentelemetry.io/": {"emitter"}, "C": {"tool", "."}}

func layerOf(t *testing.T, importPath string) (layer int, folder string) {
	path := strings.TrimPrefix(importPath+"/", "omptel/")
	for layer, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(path, folder+"/") || path == "" && folder == "." {
				return layer, folder
			}
		}
	}
	t.Fatalf("%s is in no layer", importPath)
	return 0, ""
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(h.Must(t, h.Path("."), "CGO_ENABLED=1", "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Stdout) {
		words := strings.Fields(line)
		if strings.HasPrefix(words[0], "omptel/test/") {
			continue
		}
		layer, folder := layerOf(t, words[0])
		for _, imported := range words[1:] {
			if strings.HasPrefix(imported, "omptel/") {
				if otherLayer, otherFolder := layerOf(t, imported); otherLayer >= layer && otherFolder != folder {
					t.Errorf("%s imports %s, which is not of an earlier layer", words[0], imported)
				}
			}
			for prefix, folders := range confined {
				if strings.HasPrefix(imported, prefix) && !slices.Contains(folders, folder) {
					t.Errorf("%s imports %s, which is for %v alone", words[0], imported, folders)
				}
			}
		}
	}
}
