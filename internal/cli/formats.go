package cli

import (
	"context"
	"io"
	"slices"

	"omptel/emitter/otlp"
	"omptel/internal/analysis/findings"
	"omptel/internal/fix"
	"omptel/internal/gate/compare"
	"omptel/internal/output/page"
	"omptel/internal/output/page/timeline"
	"omptel/internal/output/perfetto"
	"omptel/internal/output/pprof"
	"omptel/internal/output/report"
	"omptel/internal/output/verdict"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// The formats of report, export and diff. The first of each table is the default.

// reportData is what a report's format has to work with.
type reportData struct {
	*profile.Profile
	timelines []*timeline.Timeline
	style     text.Style
	view      report.View
	command   string // see sameSelection
}

type reportFormat struct {
	write func(io.Writer, reportData) error
	view  *report.View // without --top; nil is the terminal's
	needs
}

// needs is what must be gathered beyond the default text report's figures.
type needs struct {
	everyGrouping, timelines bool
	link                     *findings.Link // nil is the default
	// watch, if set, makes a watcher for each process. They are then read one at a time.
	watch fix.Watch
}

var reportFormats = []named[reportFormat]{
	{"text", reportFormat{
		write: func(w io.Writer, v reportData) error { return report.WriteText(w, v.Profile, v.style, v.view) },
	}},
	{"json", reportFormat{
		needs: needs{everyGrouping: true},
		write: func(w io.Writer, v reportData) error { return text.WriteJSON(w, v.Profile) },
	}},
	{"markdown", reportFormat{
		write: func(w io.Writer, v reportData) error { return report.WriteMarkdown(w, v.Profile, v.view) },
	}},
	{"html", reportFormat{
		needs: needs{everyGrouping: true, timelines: true},
		view:  &page.DefaultView,
		write: func(w io.Writer, v reportData) error {
			return page.Write(w, v.Profile, v.timelines, v.view, v.command)
		},
	}},
}

var groupings = []named[report.Grouping]{
	{"site", nil}, {"caller", report.CallerTable}, {"range", report.RangeTable},
	{"variable", report.VariableTable}, {"array", report.ArrayTable}, {"gap", report.GapTable},
}

type exportFormat struct {
	// write is nil for the one format that goes to a collector and not to a file.
	write  func(context.Context, io.Writer, export) error
	binary bool
}

var exportFormats = []named[exportFormat]{
	{"otlp", exportFormat{}},
	{"otlp-json", exportFormat{write: func(ctx context.Context, w io.Writer, e export) error {
		_, err := e.emit(otlp.JSONSender(ctx, w))
		return err
	}}},
	{"perfetto", exportFormat{write: writePerfetto}},
	{"pprof", exportFormat{binary: true, write: func(ctx context.Context, w io.Writer, e export) error {
		return e.convert(ctx, pprof.New(w))
	}}},
}

func writePerfetto(ctx context.Context, w io.Writer, e export) error {
	earliest := slices.MinFunc(e.inputs, func(a, b input) int { return a.Start.Compare(b.Start) })
	to := perfetto.New(w, earliest.Start, e.maxSpansFlag)
	err := e.convert(ctx, to)
	if err == nil && to.Omitted > 0 {
		e.say("--max-spans left out %s, from the end of each process; without it the file has all",
			text.Plural(to.Omitted, "span"))
	}
	return err
}

type verdictFormat func(io.Writer, *compare.Result, text.Style) error

var verdictFormats = []named[verdictFormat]{
	{"text", verdict.Text},
	{"json", func(w io.Writer, r *compare.Result, _ text.Style) error { return text.WriteJSON(w, r) }},
	{"markdown", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.Markdown(w, r) }},
	{"junit", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.JUnit(w, r) }},
	{"github", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.GitHub(w, r) }},
}
