package cli

import (
	"context"
	"io"

	"omptel/emitter/otlp"
	"omptel/internal/analysis/findings"
	"omptel/internal/comparison"
	"omptel/internal/fix"
	"omptel/internal/gate/compare"
	"omptel/internal/output/page"
	"omptel/internal/output/page/timeline"
	"omptel/internal/output/perfetto"
	"omptel/internal/output/pprof"
	"omptel/internal/output/report"
	"omptel/internal/output/table"
	"omptel/internal/output/verdict"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// The formats of report, export, compare and diff. The first of each table is the default.

// formatCSV has no place for remarks, so those go to stderr.
const formatCSV = "csv"

// reportData is what a report's format has to work with.
type reportData struct {
	*profile.Profile
	timelines []*timeline.Timeline
	style     text.Style
	view      report.View
	by        grouping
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
	{formatCSV, reportFormat{
		view:  &report.View{},
		write: func(w io.Writer, v reportData) error { return v.by.csv(w, v.Profile, v.view.Top) },
	}},
	{"html", reportFormat{
		needs: needs{everyGrouping: true, timelines: true},
		view:  &page.DefaultView,
		write: func(w io.Writer, v reportData) error {
			return page.Write(w, v.Profile, v.timelines, v.view, v.command)
		},
	}},
}

// grouping is a value of --by.
type grouping struct {
	table report.Grouping
	csv   func(w io.Writer, r *profile.Profile, top int) error
}

func groupingOf[T any](t report.Grouping, list func(*profile.Profile) []*T) grouping {
	return grouping{t, func(w io.Writer, r *profile.Profile, top int) error { return table.WriteCSV(w, list(r), top) }}
}

var groupings = []named[grouping]{
	{"site", groupingOf(nil, func(r *profile.Profile) []*profile.Site { return r.Sites })},
	{"caller", groupingOf(report.CallerTable, func(r *profile.Profile) []*profile.Caller { return r.Callers })},
	{"range", groupingOf(report.RangeTable, func(r *profile.Profile) []*profile.Range { return r.Ranges })},
	{"variable", groupingOf(report.VariableTable, func(r *profile.Profile) []*profile.Variable { return r.Variables })},
	{"array", groupingOf(report.ArrayTable, func(r *profile.Profile) []*profile.Array { return r.Arrays })},
	{"gap", groupingOf(report.GapTable, func(r *profile.Profile) []*profile.Gap { return r.Gaps })},
	{"mpi", groupingOf(report.MPITable, func(r *profile.Profile) []*profile.MPISite { return r.MPI })},
}

type exportFormat struct {
	// write is nil for the one format that goes to a collector and not to a file.
	write func(context.Context, io.Writer, export) error
	// writeFolder is nil unless the format can have a file for each process.
	writeFolder func(context.Context, string, export) error
	binary      bool
	whole       bool // it is for sums, and so has all spans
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
	{formatCSV, exportFormat{whole: true, write: writeCSV}},
	{"parquet", exportFormat{whole: true, binary: true, write: writeParquet, writeFolder: writeParquetFolder}},
}

func writePerfetto(ctx context.Context, w io.Writer, e export) error {
	to := perfetto.New(w, e.origin(), e.maxSpansFlag)
	err := e.convert(ctx, to)
	if err == nil && to.Omitted > 0 {
		e.say("--max-spans left out %s, from the end of each process; without it the file has all",
			text.Plural(to.Omitted, "span"))
	}
	return err
}

// comparisonData is what a comparison's format has to work with.
type comparisonData struct {
	*comparison.Comparison
	style text.Style
	top   int
}

type comparisonFormat struct {
	top   int // without --top
	write func(io.Writer, comparisonData) error
}

var comparisonFormats = []named[comparisonFormat]{
	{"text", comparisonFormat{report.DefaultView.Top, func(w io.Writer, c comparisonData) error {
		return report.WriteComparison(w, c.Comparison, c.style, c.top)
	}}},
	{"json", comparisonFormat{0, func(w io.Writer, c comparisonData) error { return text.WriteJSON(w, c.Comparison) }}},
	{"markdown", comparisonFormat{report.DefaultView.Top, func(w io.Writer, c comparisonData) error {
		return report.WriteComparisonMarkdown(w, c.Comparison, c.top)
	}}},
	{formatCSV, comparisonFormat{0, func(w io.Writer, c comparisonData) error {
		return table.WriteCSV(w, c.Main(), c.top)
	}}},
	{"html", comparisonFormat{page.DefaultView.Top, func(w io.Writer, c comparisonData) error {
		return page.WriteComparison(w, c.Comparison, c.top)
	}}},
}

type verdictFormat func(io.Writer, *compare.Result, text.Style) error

var verdictFormats = []named[verdictFormat]{
	{"text", verdict.Text},
	{"json", func(w io.Writer, r *compare.Result, _ text.Style) error { return text.WriteJSON(w, r) }},
	{"markdown", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.Markdown(w, r) }},
	{"junit", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.JUnit(w, r) }},
	{"github", func(w io.Writer, r *compare.Result, _ text.Style) error { return verdict.GitHub(w, r) }},
}
