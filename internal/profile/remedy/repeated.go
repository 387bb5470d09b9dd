package remedy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/hoist"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Program is the one that omptel fix would be run on.
type Program struct {
	Executable string
	OnGPU      bool
}

func loopThatHolds(site *source.Site) prose.Text {
	return prose.Of("the loop that holds ", prose.At(site))
}

// repeatedMapping has a topic's loop, and a table of its arrays.
func repeatedMapping(t *findings.Topic) prose.Text {
	these := "these arrays"
	if len(t.Rows) == 1 && t.Rows[0].Addresses == 1 {
		these = "this array"
	}
	lead := prose.Of("omptel found no loop around the code that maps " + these + " again and again:")
	switch site := t.Loop.Site; {
	case t.Loop.Line > 0:
		where := fmt.Sprintf("%s:%d", path.Base(site.File), t.Loop.Line)
		loop := prose.Piece{Kind: prose.Line, Words: where, Site: site, Line: t.Loop.Line}
		lead = prose.Of("The loop at ", loop, " maps "+these+" again and again:")
	case site != nil:
		lead = prose.Of("The loop that holds ", prose.At(site), " maps "+these+" again and again:")
	case t.Loop.Unread != "":
		lead = prose.Of("omptel cannot name the loop that maps "+these+" again and again, because ",
			prose.Names(path.Base(t.Loop.Unread)), " has changed since the build, or cannot be read:")
	}
	return prose.Of(lead, prose.TableOf(arrayTable(t)), prose.Sentences(otherRows(t), unknowns(t)))
}

func arrayTable(t *findings.Topic) *prose.Table {
	table := &prose.Table{Columns: []text.Column{
		{Title: "array"}, {Title: "size", Right: true}, {Title: "map"}, {Title: "changed by"},
		{Title: "update after write"}, {Title: "update before read"},
	}}
	for _, row := range t.Rows {
		var changers prose.Text
		if hasHashes(t) {
			changers = prose.Of(changedBy(row.Changes))
		}
		table.Rows = append(table.Rows, []prose.Text{
			rowName(row), prose.Of(text.Bytes(row.Bytes)), prose.Of(mapTypes(row.Types)), changers,
			lines(row.UpdatesTo), lines(row.UpdatesFrom),
		})
	}
	return table
}

func hasHashes(t *findings.Topic) bool {
	return slices.ContainsFunc(t.Rows, func(r *findings.Row) bool { return r.Changes&findings.Compared != 0 })
}

func rowName(row *findings.Row) prose.Text {
	const longest = 60
	if row.Names == nil {
		return prose.Of("(unnamed) at ", where(row.Site))
	}
	var names []prose.Text
	for _, name := range row.Names {
		names = append(names, prose.Text{{Kind: prose.Name, Words: text.Shorten(name, longest)}})
	}
	words := prose.Join(names, " or ")
	if row.In != "" {
		words = prose.Of(words, " in "+text.Shorten(row.In, longest))
	}
	if row.Addresses > 1 {
		words = prose.Of(words, " ("+text.Count(uint64(row.Addresses))+" addresses)")
	}
	return words
}

func mapTypes(types findings.MapTypes) string {
	var words []string
	for i, word := range []string{"alloc", "to", "from", "tofrom"} {
		if types&(findings.Alloc<<i) != 0 {
			words = append(words, word)
		}
	}
	return strings.Join(words, ", ")
}

func changedBy(c findings.Changes) string {
	isPartial := c&findings.Uncompared != 0
	switch who := c & (findings.ByHost | findings.ByKernels); {
	case who == findings.ByHost|findings.ByKernels:
		return "host and kernels"
	case who == findings.ByHost && isPartial:
		return "host, perhaps kernels"
	case who == findings.ByHost:
		return "host"
	case who == findings.ByKernels && isPartial:
		return "kernels, perhaps host"
	case who == findings.ByKernels:
		return "kernels"
	case c == findings.Compared:
		return "nobody"
	}
	return "not known"
}

func where(site *source.Site) prose.Piece {
	return prose.Piece{Kind: prose.Line, Words: site.Where(), Site: site, Line: site.Line}
}

func lines(sites []*source.Site) prose.Text {
	const most = 2
	var all []prose.Text
	for i, site := range sites[:min(len(sites), most)] {
		line := where(site)
		if i > 0 && site.Line > 0 && site.Path() == sites[0].Path() {
			line.Words = fmt.Sprint(site.Line)
		}
		all = append(all, prose.Of(line))
	}
	if len(sites) > most {
		all = append(all, prose.Of(fmt.Sprint(len(sites)-most, " more")))
	}
	return prose.Join(all, ", ")
}

func otherRows(t *findings.Topic) prose.Text {
	switch {
	case t.MoreRows:
		return prose.Of("It maps more than omptel counts; report --by array has the largest.")
	case t.OtherRows > 0:
		return prose.Of("It maps " + text.Count(uint64(t.OtherRows)) + " more; report --by array lists all.")
	}
	return nil
}

// unknowns says what the table lacks, and why.
func unknowns(t *findings.Topic) prose.Text {
	isOnlySent := func(r *findings.Row) bool { return r.Changes == findings.Compared && r.Types == findings.To }
	var said []prose.Text
	if slices.ContainsFunc(t.Rows, func(r *findings.Row) bool { return r.Names == nil }) {
		said = append(said, prose.Of("Names need omptel run and a build with -g; flang may need a map clause too."))
	}
	if slices.ContainsFunc(t.Rows, isOnlySent) {
		said = append(said, prose.Of("Hashes miss a kernel's write to an array that is not copied back."))
	}
	switch {
	case t.IsObserved && t.OtherRows > 0 && t.Rows[len(t.Rows)-1].NeedsUpdate():
		said = append(said, prose.Of("Kept on the device, the data would need those updates, and the rest may need some."))
	case t.IsObserved && slices.ContainsFunc(t.Rows, (*findings.Row).NeedsUpdate):
		said = append(said, prose.Of("Kept on the device, the data would need those updates in this run."))
	case t.IsObserved:
		said = append(said, prose.Of("Kept on the device, the data would need no update within the loop in this run."))
	case !hasHashes(t):
		said = append(said, prose.Of("Who changes the data is not known; omptel run --hash or --accesses shows that."))
	}
	return prose.Sentences(said...)
}

func fixCommand(p Program) prose.Text {
	program := "PROGRAM"
	if p.Executable != "" {
		program = text.ShellWord("./" + text.Valid(path.Base(p.Executable)))
	}
	with := "your own build and a small input"
	if p.OnGPU {
		with = "a build for the host plugin and a small input"
	}
	command := prose.Piece{Kind: prose.Command, Words: "omptel fix --build make -- " + program}
	return prose.Of("For a tested patch, run ", command, ", with "+with+".")
}

// objects names each with its declaration.
func objects(all []*hoist.Object) prose.Text {
	const most = 4
	var words []prose.Text
	for _, o := range all[:min(len(all), most)] {
		if o.Name == "" {
			words = append(words, prose.Of("the object that is made at ", prose.At(o.At)))
		} else {
			words = append(words, prose.Of(prose.Names(o.Name), ", declared at ", prose.At(o.At)))
		}
	}
	if len(all) > most {
		words = append(words, prose.Of(text.Plural(len(all)-most, "more object")))
	}
	return prose.Join(words, ", and ")
}
