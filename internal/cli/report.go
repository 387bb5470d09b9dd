package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"omptel/internal/report"
	"omptel/internal/text"
	"omptel/internal/trace"
)

const defaultTop = 15

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Show totals and a table of sites",
		Long:  "Show what a run offloaded. PATH is a journal, or a folder of journals.",
		Args:  oneOrMore,
	}
	var sel selection
	sel.filterFlags(cmd)
	format, output := formatFlag(cmd, "text", "json"), outputFlag(cmd)
	top := cmd.Flags().Int("top", defaultTop, "show the `N` sites that took longest; 0 is all")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		inputs, warnings, err := a.inputs(&sel, paths...)
		if err != nil {
			return err
		}
		r, err := a.buildReport(cmd.Context(), inputs)
		if err != nil {
			return err
		}
		r.Warnings = append(r.Warnings, warnings...)
		return a.write(*output, func(w io.Writer) error {
			if format.value == "json" {
				return text.WriteJSON(w, r)
			}
			return r.WriteText(w, styleOf(a.stdout, *output), *top)
		})
	}
	return cmd
}

func (a *app) buildReport(ctx context.Context, inputs []input) (*report.Report, error) {
	r := report.New()
	warnings, err := a.read(ctx, inputs, reading{parallel: true, work: func(ctx context.Context, in input, p *trace.Process) (func(), error) {
		analysis := report.NewAnalysis(p, in.filter)
		return func() { r.Add(analysis) }, p.Read(ctx, analysis.Add)
	}})
	r.Warnings = append(r.Warnings, warnings...)
	r.Finish()
	return r, err
}
