package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"omptel/internal/output/dump"
	"omptel/internal/pipeline"
)

func (a *app) dumpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump PATH...",
		Short: "Print the spans, or the raw events, as text",
		Long: "Print the spans as a tree, without what differs between two runs of a program.\n" +
			"This is for tests and bug reports, and holds all of a process's spans in memory.",
		Args: oneOrMore,
	}
	var sel selection
	sel.runFlags(cmd)
	output := outputFlag(cmd)
	events := cmd.Flags().Bool("events", false, "print the journal's records and not the spans")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "print every attribute, times and addresses too")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		inputs, _, err := a.inputs(&sel, paths...)
		if err != nil {
			return err
		}
		return a.write(*output, func(w io.Writer) error {
			_, err := a.readEach(cmd.Context(), inputs, oneAtATime, func(ctx context.Context, _ input, j *pipeline.Journal) (outcome, error) {
				if *events {
					damage, err := dump.Events(w, j.File)
					return outcome{warnings: damage}, err
				}
				result, err := dump.Spans(ctx, w, j, *verbose)
				if err != nil {
					return outcome{}, err
				}
				return outcome{warnings: result.Warnings()}, nil
			})
			return err
		})
	}
	return cmd
}
