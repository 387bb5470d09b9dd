package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"omptel/internal/text"
)

// WriteText writes the report for a terminal, with at most top sites; 0 is all.
func (r *Report) WriteText(w io.Writer, style text.Style, top int) error {
	var out strings.Builder
	paragraph := func(colour, s string) {
		if s = text.Wrap(s, "  ", style.Width); colour != "" {
			s = style.Paint(colour, s)
		}
		out.WriteString(s + "\n")
	}
	table := func(t *text.Table) {
		if len(t.Rows) > 0 {
			lines := t.Lines(style.Width)
			out.WriteString("\n" + style.Paint(text.Faint, lines[0]) + "\n" + strings.Join(lines[1:], "\n") + "\n")
		}
	}

	paragraph(text.Bold, r.title())
	for _, line := range r.troubles() {
		paragraph(text.Yellow, line)
	}
	shown, hidden := r.importantFindings(5)
	for i, finding := range shown {
		out.WriteString("\n")
		paragraph(text.Red, fmt.Sprintf("%d. %s", i+1, finding.headline()))
		out.WriteString("   " + text.Wrap(finding.Remedy, "   ", style.Width-3) + "\n")
	}
	if hidden != "" {
		out.WriteString("\n")
		paragraph(text.Faint, hidden)
	}
	table(r.totalsTable())
	sites, more := r.siteTable(top)
	table(sites)
	if more != "" {
		paragraph("", more)
	}
	table(r.deviceTable())
	for _, note := range r.notes() {
		out.WriteString("\n")
		paragraph("", note)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the same as WriteText, for a pull request or a wiki.
func (r *Report) WriteMarkdown(w io.Writer, top int) error {
	parts := []string{"### " + text.Markdown(r.title())}
	paragraphs := func(lines ...string) {
		for _, line := range lines {
			parts = append(parts, text.Markdown(line))
		}
	}
	paragraphs(r.troubles()...)
	shown, hidden := r.importantFindings(10)
	for i, finding := range shown {
		parts = append(parts, fmt.Sprintf("%d. **%s** %s", i+1, text.Markdown(finding.headline()), text.Markdown(finding.Remedy)))
	}
	paragraphs(hidden)
	sites, more := r.siteTable(top)
	for _, t := range []*text.Table{r.totalsTable(), sites, r.deviceTable()} {
		if len(t.Rows) > 0 {
			parts = append(parts, strings.TrimSpace(t.Markdown()))
		}
	}
	paragraphs(append(r.notes(), more)...)
	_, err := io.WriteString(w, strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), "\n\n")+"\n")
	return err
}

func (p *Process) name() string {
	if p.ranked {
		return fmt.Sprintf("%s (rank %d, pid %d)", p.Program, p.Rank, p.PID)
	}
	return fmt.Sprintf("%s (pid %d)", p.Program, p.PID)
}

func (r *Report) title() string {
	var longest int64
	for _, p := range r.Processes {
		longest = max(longest, p.Duration)
	}
	who := r.Processes[0].name()
	if len(r.ranks) > 1 {
		who = r.Processes[0].Program + ", " + text.Plural(len(r.ranks), "rank")
	} else if len(r.Processes) > 1 {
		who = text.Plural(len(r.Processes), "process")
	}
	return fmt.Sprintf("%s: %s, of which %s in target regions", who, text.Duration(longest), r.regionTime())
}

func (r *Report) regionTime() string {
	if len(r.Processes) > 1 {
		return text.Duration(r.Totals.RegionTime) + " (summed over all)"
	}
	return text.Duration(r.Totals.RegionTime)
}

// troubles says which processes ended badly, and what they were doing.
func (r *Report) troubles() (lines []string) {
	const mostProcesses, mostSpans = 5, 6
	troubled := 0
	for _, p := range r.Processes {
		if p.Complete && p.Unfinished == 0 {
			continue
		}
		if troubled++; troubled > mostProcesses {
			continue
		}
		line := p.name() + " had no clean exit, or is still running."
		if p.Complete || p.Damaged {
			line = p.name() + " has an incomplete trace."
		}
		switch {
		case p.LostEvents > 0:
			line += " " + text.Plural(p.LostEvents, "event") + " lost."
		case p.Damaged:
			line += " Its journal is damaged."
		case p.Unmapped:
			line += " Its last events may be missing."
		default:
			line += " No events were lost."
		}
		if p.Unfinished == 0 {
			line += " Nothing was in flight."
		}
		lines = append(lines, line)
		for _, open := range p.InFlight[:min(len(p.InFlight), mostSpans)] {
			lines = append(lines, fmt.Sprintf("In flight: %s at %s, on thread %d", open.Kind, open.site.Label(), open.Thread))
		}
		if p.Unfinished > mostSpans {
			lines = append(lines, fmt.Sprintf("In flight: %d more", p.Unfinished-mostSpans))
		}
	}
	if troubled > mostProcesses {
		lines = append(lines, fmt.Sprintf("%d more processes ended likewise.", troubled-mostProcesses))
	}
	return lines
}

func (r *Report) notes() (notes []string) {
	if kernels, copies := r.total.Kernels.LaunchOnly, r.total.Copies().LaunchOnly; kernels+copies > 0 {
		notes = append(notes, fmt.Sprintf("The device gave no times for %s and %s: for those only the launch time is known, and no bandwidth. "+
			"A region's time includes its work, unless it is nowait.", text.Plural(kernels, "kernel"), text.Plural(copies, "copy")))
	}
	if n := r.total.HostFallbacks; n > 0 {
		notes = append(notes, text.Plural(n, "region")+" fell back to the host.")
	}
	if n := r.total.FailedAllocs; n > 0 {
		notes = append(notes, text.Plural(n, "allocation")+" failed.")
	}
	for _, p := range r.Processes {
		if p.Paused {
			return append(notes, "Tracing was paused for a part of the run, which these figures leave out.")
		}
	}
	return notes
}
