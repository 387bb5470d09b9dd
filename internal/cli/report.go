package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"omptel/internal/output/report"
	"omptel/internal/output/timeline"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

const defaultTop = 15

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Show what to fix, the totals, and a table of sites",
		Long:  "Show what a run offloaded. PATH is a journal, or a folder of journals.",
		Args:  oneOrMore,
	}
	var sel selection
	sel.filterFlags(cmd)
	format, output := formatFlag(cmd, "text", "json", "markdown", "html"), outputFlag(cmd)
	top := cmd.Flags().Int("top", defaultTop, "show the `N` sites that took longest; 0 is all")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		inputs, warnings, err := a.inputs(&sel, paths...)
		if err != nil {
			return err
		}
		r, err := a.buildReport(cmd.Context(), inputs, format.value == "html")
		if err != nil {
			return err
		}
		r.Warnings = append(r.Warnings, warnings...)
		return a.write(*output, func(w io.Writer) error {
			switch format.value {
			case "json":
				return text.WriteJSON(w, r)
			case "markdown":
				return r.WriteMarkdown(w, *top)
			case "html":
				return r.WriteHTML(w)
			}
			return r.WriteText(w, styleOf(a.stdout, *output), *top)
		})
	}
	return cmd
}

func (a *app) buildReport(ctx context.Context, inputs []input, timelines bool) (*report.Report, error) {
	r := report.New()
	warnings, err := a.read(ctx, inputs, reading{parallel: true, work: func(ctx context.Context, in input, p *pipeline.Process) (func(), error) {
		analysis := report.NewAnalysis(p, in.filter)
		drawn := inputs[:min(len(inputs), timeline.MaxProcesses)]
		if timelines && slices.ContainsFunc(drawn, func(other input) bool { return other.Path == in.Path }) {
			analysis.Timeline = timeline.New(p, len(drawn))
		}
		return func() { r.Add(analysis) }, p.Read(ctx, analysis.Add)
	}})
	r.Warnings = append(r.Warnings, warnings...)
	r.Finish()
	return r, err
}
