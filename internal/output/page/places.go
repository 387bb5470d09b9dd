package page

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"omptel/internal/output/page/timeline"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// How much source the page holds.
const (
	linesBefore, linesAfter = 4, 10
	longestLine             = 200
	mostSourceBytes         = 400 << 10
)

// place is a line of the program that the page can show: a site, a call, or a loop. page_panel.js has its fields too.
type place struct {
	ID    string `json:"-"`
	Name  string `json:"name"`  // short
	Whole string `json:"whole"` // the function's whole name
	Where string `json:"where"`
	File  string `json:"file"` // as the compiler was given it
	Path  string `json:"path"`
	Line  int    `json:"line"`
	// First and Last are the lines that the page has of it. Without any, Missing says why.
	First   int    `json:"first"`
	Last    int    `json:"last"`
	Missing string `json:"missing,omitempty"`
	// Pragma is, for a lambda, the id of the place that offloads it.
	Pragma string `json:"pragma,omitempty"`

	built int64
}

// places collects the lines that a page mentions, and the source around them.
// The first ones asked for get theirs first.
type places struct {
	ByID  map[string]*place         `json:"places"`
	Files map[string]map[int]string `json:"files"` // lines by path and number

	sources source.Files
	built   map[*source.Site]int64
	bytes   int
}

func newPlaces(stacks [][]*source.Site) *places {
	p := &places{ByID: map[string]*place{}, Files: map[string]map[int]string{}, built: map[*source.Site]int64{}}
	for _, stack := range stacks {
		var built int64
		for _, site := range stack {
			built = cmp.Or(site.Built, built) // an inlined call is as old as the code that it is in
			p.built[site] = built
		}
	}
	return p
}

// pragmaOf returns the pragma whose kernel has a lambda's site as its body.
func pragmaOf(site *source.Site) *source.Site {
	frame := source.Frame{File: site.File, Line: site.Line, Function: site.ShortName()}
	return &source.Site{Frame: frame, Dir: site.Dir, Built: site.Built}
}

func (p *places) of(site *source.Site) *place {
	id := timeline.SiteID(site)
	if p.ByID[id] == nil {
		at := site
		if site.Lambda != nil && site.Lambda.Line > 0 {
			at = &source.Site{Frame: *site.Lambda, Dir: site.Dir}
		}
		p.add(&place{
			ID: id, Name: shortName(site.Name()), Whole: at.Function, Where: site.Where(),
			File: at.File, Path: at.Path(), Line: at.Line, built: cmp.Or(site.Built, p.built[site]),
		})
		if at != site && site.Line > 0 {
			p.ByID[id].Pragma = p.of(pragmaOf(site)).ID
		}
	}
	return p.ByID[id]
}

// line returns the place of a line that a remedy names, such as a loop's.
func (p *places) line(named prose.Piece) *place {
	inside := p.of(named.Site)
	id := inside.ID + ":" + strconv.Itoa(named.Line)
	if p.ByID[id] == nil {
		p.add(&place{
			ID: id, Whole: inside.Whole, Where: named.Words, File: inside.File, Path: inside.Path, Line: named.Line,
			built: inside.built,
		})
	}
	return p.ByID[id]
}

func (p *places) add(at *place) {
	p.ByID[at.ID] = at
	if at.Line == 0 || at.Path == "" {
		at.Missing = "The line is not known. The build had no -g, or the compiler kept no line for this code."
		return
	}
	if p.bytes > mostSourceBytes {
		at.Missing = "The page has no room for more source. A report with --site has it."
		return
	}
	lines := p.sources.Lines(at.Path, at.built, at.Line-linesBefore, at.Line+linesAfter)
	if _, found := lines[at.Line]; !found {
		at.Missing = "When this page was made, the file could not be read, or was newer than the program."
		return
	}
	if p.Files[at.Path] == nil {
		p.Files[at.Path] = map[int]string{}
	}
	at.First = max(1, at.Line-linesBefore)
	at.Last = at.First + len(lines) - 1
	for n, line := range lines {
		if _, known := p.Files[at.Path][n]; !known {
			line = text.Shorten(text.Line(strings.ReplaceAll(text.Valid(line), "\t", "    ")), longestLine)
			p.Files[at.Path][n] = line
			p.bytes += len(line) + len(`"1234":"",`)
		}
	}
}

// ids is the sites' ids with spaces between, each once. timeline_highlight.js compares callers in that form.
func (p *places) ids(sites []*source.Site) string {
	var ids []string
	seen := map[*place]bool{}
	for _, site := range sites {
		if at := p.of(site); !seen[at] {
			seen[at] = true
			ids = append(ids, at.ID)
		}
	}
	return strings.Join(ids, " ")
}

// shortName takes from a long name of C++ the template arguments, and the scopes around its class.
func shortName(name string) string {
	const longest = 40
	if utf8.RuneCountInString(name) <= longest {
		return name
	}
	function, isLambda := strings.CutPrefix(name, "lambda in ")
	short := cmp.Or(source.WithoutTemplateArguments(function), function)
	if scopes := strings.Split(short, "::"); len(scopes) > 2 {
		short = strings.Join(scopes[len(scopes)-2:], "::")
	}
	short = text.Shorten(short, longest)
	if isLambda {
		return "lambda in " + short
	}
	return short
}
