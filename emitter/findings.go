package emitter

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// sendFindings sends what to fix: a bad end, and then what the report leads with.
func (e *Emitter) sendFindings(run *profile.Profile, p *model.Result) {
	advice, _ := run.Advice(0)
	e.sendAdvice(p, advice)
}

// sendLateEnding is for what may have come after the journal's close. Live
// export cannot always have seen it, so it must change no other row.
func (e *Emitter) sendLateEnding(p *model.Result) {
	how := p.Ending()
	if status, _ := p.KnownStatus(); how == "" && status|p.StatusAtClose != 0 {
		how = exitedWith(cmp.Or(status, p.StatusAtClose))
	}
	if how != "" {
		d := note(how, "")
		d.problem = how
		d.id = contentID(&d)
		e.writeUnder(idProcess, &d)
	}
}

// badEnd is the row of a process that did not close its journal. Under a script or a launcher, only that one's
// status tells of a signal, and it may have been another process's.
func badEnd(p *model.Result) draft {
	how := ending(p)
	d := note(how, strings.TrimSpace(p.Observed.Hint+" To list what was in flight: "+command("report", p)))
	if signal := p.Observed.HintSignal; signal != 0 && !p.EndedByItself() {
		whose := " in some rank: "
		if p.Ranks < 2 {
			whose = " is likely: "
		}
		d.name = model.SignalName(signal) + whose + "no clean exit" + p.LastPlace()
	}
	if at := p.LastSite(); at != nil {
		d.name = atLine(at, d.name)
		d.attributes.Site(at)
	}
	if !p.IsRunning() {
		d.problem = how
	}
	return d
}

func (e *Emitter) sendAdvice(p *model.Result, advice []profile.Advice) {
	var rows []draft
	if p.Closed {
		e.sendLateEnding(p)
	} else {
		rows = append(rows, badEnd(p))
	}
	firstFinding, shown := len(rows), profile.Top(advice, maxFindings)
	for _, a := range shown {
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
		root = note("what to fix", "open a row for its remedy; each bar is the time at stake, and no event")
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
	for i, a := range shown {
		row := &rows[firstFinding+i]
		e.findingRows = append(e.findingRows, findingRow{a, row.id, row.start})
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

// finding lacks the attributes of a summary, which users add up.
func finding(advice profile.Advice) draft {
	const longestList = 1000
	d := draft{name: findingName(&advice), end: cmp.Or(advice.Saving, advice.Time)}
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
		a.Site(advice.Sites[0])
	}
	if advice.Edit != nil {
		a.Text("omp.finding.edit_at", advice.Edit.Where())
	}
	return d
}

// findingName begins with the line to change, and with what that gains.
func findingName(advice *profile.Advice) string {
	switch {
	case len(advice.Sites) == 0:
		return advice.Kind
	case advice.Kind == profile.GapKind:
		at, what := advice.Sites[0], " idle"
		if advice.Edit != nil {
			at, what = advice.Edit, " idle, mostly in "+advice.Edit.Routine
		}
		return atLine(at, text.Duration(advice.Time)+what+": gap after "+shortLabel(advice.Sites[0]))
	}
	var lead []string
	if advice.SavingAssumes != "" {
		lead = append(lead, "~"+text.Duration(advice.Saving)+" to save")
	} else if advice.Saving > 0 {
		lead = append(lead, text.Duration(advice.Saving)+" to save")
	}
	if advice.Edit.Path() != advice.Sites[0].Path() {
		lead = append(lead, "in "+filepath.Base(advice.Edit.File))
	}
	name := advice.Kind + " at " + shortLabel(advice.Sites[0])
	if len(lead) > 0 {
		name = strings.Join(lead, " ") + ": " + name
	}
	return atLine(advice.Edit, name)
}

// contentID numbers a span by what it says. A remedy depends on the source files that the
// exporting machine has, so a second export may word it otherwise: it then adds its own span.
func contentID(d *draft) uint64 { return hashedID(idAdvice, d.name, d.start, d.end, d.attributes) }
