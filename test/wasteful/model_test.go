package wasteful

import (
	"maps"
	"testing"
)

func TestASeedGivesOneProgram(t *testing.T) {
	for _, language := range Languages {
		for seed := range uint64(200) {
			files := Generate(language, seed).Files
			again, next := Generate(language, seed).Files, Generate(language, seed+1).Files
			if !maps.Equal(files, again) || maps.Equal(files, next) {
				t.Errorf("%s, seed %d: the program is not a function of its seed", language, seed)
			}
		}
	}
}
