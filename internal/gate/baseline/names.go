package baseline

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// names turns sites into the terms of a baseline, which hold in every checkout.
type names struct {
	roots     []string
	shared    string            // the folder above the pragmas that have no other root
	files     map[string]string // by absolute path
	checkouts map[string]string // by folder
	sites     map[siteOfKind]Site
}

type siteOfKind struct {
	at   *source.Site
	kind model.Kind
}

// newNames names a file relative to root, else to the working folder's Git
// checkout, else to its own. Outside any, it keeps the relative name that the
// compiler was given, or else drops the folder that all such files with pragmas share.
func newNames(rows []*totals.Row, root string) *names {
	here, _ := os.Getwd()
	if root != "" {
		root, _ = filepath.Abs(root)
	}
	n := &names{
		roots:     []string{root, checkoutOf(here)},
		files:     map[string]string{},
		checkouts: map[string]string{},
		sites:     map[siteOfKind]Site{},
	}
	for _, row := range rows {
		site := cmp.Or(row.Key.Site.Wrapped, row.Key.Site)
		path := filepath.Clean(site.Path())
		if !filepath.IsAbs(path) || n.rooted(path, site.File) != "" {
			continue
		}
		n.shared = cmp.Or(n.shared, filepath.Dir(path))
		for n.shared != "/" && !strings.HasPrefix(path, n.shared+"/") {
			n.shared = filepath.Dir(n.shared)
		}
	}
	if n.shared == "/" {
		n.shared = ""
	}
	return n
}

// rooted returns a file's name, or "" if only the shared folder can give it one.
func (n *names) rooted(path, given string) string {
	if name, done := n.files[path]; done {
		return name
	}
	dir := filepath.Dir(path)
	if _, done := n.checkouts[dir]; !done {
		n.checkouts[dir] = checkoutOf(dir)
	}
	name := cmp.Or(relative(path, n.roots...), relative(path, n.checkouts[dir]))
	if name == "" && filepath.IsLocal(given) {
		name = filepath.Clean(given)
	}
	n.files[path] = name
	return name
}

func (n *names) place(frame source.Frame, dir string) Place {
	place := Place{File: frame.File, Function: frame.Function, Line: frame.Line}
	if path := filepath.Clean(frame.PathIn(dir)); filepath.IsAbs(path) {
		place.File = cmp.Or(n.rooted(path, frame.File), relative(path, n.shared), filepath.Base(path))
	}
	return place
}

// site returns a site that has done no work yet.
func (n *names) site(at *source.Site, kind model.Kind, program string) *Site {
	s, done := n.sites[siteOfKind{at, kind}]
	if !done {
		pragma := cmp.Or(at.Wrapped, at)
		// Baselines go by the compiler's name, which for a data construct has no template arguments.
		s.Function = source.Spell(pragma.File, cmp.Or(pragma.Alias, pragma.Function))
		s.File = n.place(pragma.Frame, pragma.Dir).File
		s.Line = pragma.Line
		s.Kind = kind.String()
		if kind == model.Target {
			s.Source = source.KernelText(pragma)
			s.Library = libraryName(pragma.Module, program)
			s.Placement, s.HasIf = source.PlacementText(pragma)
		} else {
			s.Source = source.StatementText(pragma)
		}
		if pragma.Lambda != nil {
			s.Lambda = &Lambda{Place: n.place(*pragma.Lambda, pragma.Dir), Source: source.LambdaText(pragma)}
		}
		if at != pragma {
			s.Caller = new(n.place(at.Frame, at.Dir))
			// A frame that a wrapper was inlined in has no module of its own.
			call := &source.Site{Frame: at.Frame, Dir: at.Dir, Built: cmp.Or(at.Built, pragma.Built), Files: pragma.Files}
			s.CallerSource = source.StatementText(call)
		}
		n.sites[siteOfKind{at, kind}] = s
	}
	s.Work = Counts{}
	return &s
}

// libraryName is a module's name without its version, or "" for the executable.
func libraryName(module, program string) string {
	if module == program {
		return ""
	}
	name, _, _ := strings.Cut(module, ".so")
	return name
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
