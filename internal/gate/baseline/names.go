package baseline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omptel/internal/model"
	"omptel/internal/source"
)

// names maps a source file's absolute path to a name that is the same in every checkout.
type names map[string]string

// newNames names a file relative to root, else to the working folder's Git
// checkout, else to its own. Outside any, it keeps the relative name that the
// compiler was given, or else drops the folder that all such files share.
func newNames(processes []*Analysis, root string) names {
	here, _ := os.Getwd()
	if root != "" {
		root, _ = filepath.Abs(root)
	}
	n, roots := names{}, []string{root, checkoutOf(here)}
	var homeless []string
	for _, a := range processes {
		for _, row := range a.totals.Rows {
			path := filepath.Clean(row.Key.Site.Path())
			if _, done := n[path]; done || !filepath.IsAbs(path) {
				continue
			}
			n[path] = relative(path, append(roots, checkoutOf(filepath.Dir(path)))...)
			if n[path] == "" && filepath.IsLocal(row.Key.Site.File) {
				n[path] = filepath.Clean(row.Key.Site.File)
			} else if n[path] == "" {
				homeless = append(homeless, path)
			}
		}
	}
	for _, path := range homeless {
		shared := filepath.Dir(path)
		for shared != "/" && slices.ContainsFunc(homeless, func(other string) bool { return !strings.HasPrefix(other, shared+"/") }) {
			shared = filepath.Dir(shared)
		}
		if n[path] = filepath.Base(path); shared != "/" {
			n[path] = relative(path, shared)
		}
	}
	return n
}

// siteKey is a model.Key in the terms of a baseline, which hold in every checkout.
type siteKey struct {
	file, function string
	line           int
	kind           string
}

func (n names) siteKey(key *model.Key) siteKey {
	// Baselines go by the compiler's name, which for a data construct has no template arguments.
	function := source.Spell(key.Site.File, cmp.Or(key.Site.Alias, key.Site.Function))
	return siteKey{n.file(key.Site), function, key.Site.Line, key.Kind.String()}
}

func (n names) file(site *source.Site) string {
	if name, ok := n[filepath.Clean(site.Path())]; ok {
		return name
	}
	return site.File
}

func relative(path string, roots ...string) string {
	for _, root := range roots {
		if name, err := filepath.Rel(root, path); root != "" && err == nil && filepath.IsLocal(name) {
			return name
		}
	}
	return ""
}

func checkoutOf(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}
