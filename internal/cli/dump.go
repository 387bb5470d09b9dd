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
		Short: "Print a trace as text, for tests and bug reports",
		Long: `Print the spans of a trace as a tree, for tests and bug reports. Times, addresses and whatever else
differs from run to run are left out. All the spans of a process are held in memory.` + "\n\n" + pathHelp,
		Example: `  omptel dump omptel-traces
  omptel dump omptel-traces --events -o events.txt`,
		Args: oneOrMore,
	}
	var sel selection
	sel.runFlags(cmd)
	output := outputFlag(cmd)
	events := cmd.Flags().Bool("events", false, "print the events as they were recorded, in place of the spans")
	verbose := cmd.Flags().BoolP("verbose", "v", false, "print every attribute, times and addresses too")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		inputs, _, err := a.inputs(&sel, paths...)
		if err != nil {
			return err
		}
		return a.write(*output, func(w io.Writer) error {
			read := func(ctx context.Context, _ input, j *pipeline.Journal) (readResult, error) {
				if *events {
					damage, err := dump.Events(w, j.File)
					return readResult{warnings: damage}, err
				}
				result, err := dump.Spans(ctx, w, j, *verbose)
				if err != nil {
					return readResult{}, err
				}
				return readResult{warnings: result.Warnings()}, nil
			}
			_, err := a.readEach(cmd.Context(), inputs, oneAtATime, read)
			return err
		})
	}
	return cmd
}
