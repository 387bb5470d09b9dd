package emitter

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"path/filepath"
	"strings"

	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// sendFindings sends what to fix: a bad end, and then what the report leads with.
func (e *Emitter) sendFindings(p *model.Result) {
	if e.detailOnly {
		return
	}
	// Events after the close come too late for live export to know of, and a later export must agree with it.
	p = new(*p)
	p.Late = 0
	advice, _ := profile.Of(e.found, p).Advice(0)
	e.sendAdvice(p, advice)
}

func (e *Emitter) sendAdvice(p *model.Result, advice []profile.Advice) {
	var rows []draft
	if how := ending(p); how != "" {
		rows = append(rows, note(how, "to list what was in flight: "+command("report", p)))
		if !p.IsRunning() {
			rows[0].problem = how
		}
	}
	if p.Closed && p.Observed.Signal != 0 { // live export has not seen this, so it must change no other row
		d := note(p.Ending(), "")
		d.problem = d.name
		d.id = contentID(&d)
		e.writeUnder(idProcess, &d)
	}
	for _, a := range advice[:min(len(advice), maxFindings)] {
		rows = append(rows, finding(a))
	}
	if more := len(advice) - maxFindings; more > 0 {
		rows = append(rows, note("more findings", fmt.Sprintf("%d more: %s", more, command("report --top 0", p))))
	}
	if !p.IsWhole() || p.Unfinished > 0 {
		hint := "a part of the run is not in the trace; to learn which: " + command("report", p)
		rows = append(rows, note("findings may be missing", hint))
	}

	root := note("no waste worth fixing was found", "")
	root.id = partFindings.id() | 1<<8 // an export with findings must not clash with this one
	if len(rows) > 0 {
		root = note("what to fix", "open a row for its remedy; each bar is the total time that it took, and no event")
		root.id = partFindings.id()
		root.end = p.End
	}
	e.writeUnder(idProcess, &root)
	for i := range rows {
		d := &rows[i]
		d.start = int64(i) * rowStep
		d.end += d.start
		d.id = contentID(d)
		e.writeUnder(root.id, d)
	}
}

func note(name, hint string) draft {
	d := draft{name: name}
	d.attributes.Text("omp.kind", "summary")
	d.attributes.Text("omp.hint", hint)
	return d
}

// command is for the end of a hint, and works in any folder. It names the journal where
// that was written, if the journal says so, since a span must be the same in every export.
func command(words string, p *model.Result) string {
	path, _ := filepath.Abs(cmp.Or(p.Facts.Text("journal"), p.Path))
	return "omptel " + words + p.View.Flags + " " + text.ShellWord(text.Valid(path))
}

// finding has no figures in its name, since Jaeger lists each name as an operation.
// Nor does it have the attributes of a summary, which users add up.
func finding(advice profile.Advice) draft {
	const longestList = 1000
	d := draft{name: advice.Kind, end: advice.Time}
	a := &d.attributes
	a.Text("omp.kind", "finding")
	a.Text("omp.finding", text.Valid(advice.Headline.String()))
	a.Text("omp.finding.remedy", text.Valid(advice.Remedy.String()))
	a.Text("omp.finding.kind", advice.Kind)
	a.Text("omp.finding.variables", text.Shorten(text.Valid(strings.Join(advice.Variables, ", ")), longestList))
	if advice.WrittenAt != nil {
		a.Text("omp.finding.written_at", advice.WrittenAt.Label())
	}
	a.Positive("omp.finding.count", advice.Count)
	a.Positive("omp.finding.bytes", advice.Bytes)
	a.Positive("omp.finding.time_ns", uint64(advice.Time))
	a.Positive("omp.finding.saving_ns", uint64(advice.Saving))
	a.Text("omp.finding.saving_assumes", advice.SavingAssumes)
	if len(advice.Sites) > 0 {
		where := " at "
		if advice.Kind == profile.GapKind {
			where = " after "
		}
		d.name += where + shortLabel(advice.Sites[0])
		a.Site(advice.Sites[0])
	}
	return d
}

// contentID numbers a span by what it says. A remedy depends on the source files that the
// exporting machine has, so a second export may word it otherwise: it then adds its own span.
func contentID(d *draft) uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprint(sum, d.name, d.start, d.end, d.attributes)
	return idAdvice | sum.Sum64()>>8
}
