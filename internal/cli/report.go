package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/cli/doctor"
	"omptel/internal/model"
	"omptel/internal/output/page/timeline"
	"omptel/internal/output/report"
	"omptel/internal/pipeline"
	"omptel/internal/profile"
	"omptel/internal/text"
)

func (a *app) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Show what to fix, the totals, and where the time goes",
		Long: `Report on a traced run: what to fix, then the time and bytes of each pragma and each device.
If a folder holds several runs, the newest is taken.` + "\n\n" + pathHelp,
		Example: `  omptel report omptel-traces
  omptel report omptel-traces --by caller --rank 0
  omptel report omptel-traces --format html -o report.html`,
		Args: oneOrMore,
	}
	var sel selection
	sel.filterFlags(cmd)
	format, output := formatFlag(cmd, reportFormats), outputFlag(cmd)
	top := countFlag(cmd, "top", report.DefaultView.Top, math.MaxInt32, "show `N` rows of the main table, and N findings in place of 5; 0 is all")
	link := findings.DefaultLink
	cmd.Flags().Var(&link, "link", "the connection between host and GPU that estimated savings assume")
	failOn := cmd.Flags().StringSlice("fail-on", nil, "exit with 1 if there is a finding of these `KINDS`, such as leak,single_team")
	by := choiceFlag(cmd, "by", "", "WHAT", "give the main table a row for each: ", groupings)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if cmd.Flags().Changed("fail-on") && len(*failOn) == 0 {
			return errors.New("--fail-on needs a kind of finding")
		}
		fatal, err := parseKinds(*failOn)
		if err != nil {
			return err
		}
		inputs, warnings, err := a.inputs(&sel, paths...)
		if err == nil {
			err = canBeFound(fatal, inputs)
		}
		if err != nil {
			return err
		}
		wanted := format.chosen.needs
		wanted.link = &link
		wanted.everyGrouping = wanted.everyGrouping || by.chosen != nil
		view, err := a.buildReport(cmd.Context(), inputs, wanted)
		if err != nil {
			return err
		}
		view.Warnings, view.style = append(view.Warnings, warnings...), styleOf(a.stdout, *output)
		view.view = *cmp.Or(format.chosen.view, &report.DefaultView)
		if cmd.Flags().Changed("top") {
			view.view.Top, view.view.Findings = *top, *top
		}
		view.view.By, view.command = by.chosen, sameSelection(cmd, paths)
		if err := a.write(*output, func(w io.Writer) error { return format.chosen.write(w, view) }); err != nil {
			return err
		}
		return a.failOn(fatal, view)
	}
	return cmd
}

// sameSelection returns a command that reports on the same run and sites, to which the page adds a format, a rank and times.
func sameSelection(cmd *cobra.Command, paths []string) string {
	words := []string{cmd.CommandPath()}
	for _, path := range paths {
		words = append(words, text.ShellWord(path))
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"format", "output", "rank", "from", "to", "top", "by", "fail-on", "link"}, flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+flag.Name+"="+text.ShellWord(value))
		}
	})
	return strings.Join(words, " ")
}

func (a *app) buildReport(ctx context.Context, inputs []input, wanted needs) (reportView, error) {
	view, drawn := reportView{Profile: profile.New(), blindSpots: blindSpots{}}, inputs[:min(len(inputs), timeline.MaxProcesses)]
	warnings, err := a.readEach(ctx, inputs, severalAtATime(), func(ctx context.Context, in input, j *pipeline.Journal) (outcome, error) {
		found := analysis.New(in.filter)
		found.Brief = !wanted.everyGrouping
		sink, timelines := found.Add, []*timeline.Timeline(nil)
		if wanted.timelines && slices.ContainsFunc(drawn, func(other input) bool { return other.Path == in.Path }) {
			picture := timeline.New(j.Process, in.filter, len(drawn))
			sink, timelines = func(s *model.Span) { found.Add(s); picture.Add(s) }, append(timelines, picture)
		}
		result, err := j.Read(ctx, sink)
		if err != nil {
			return outcome{}, err
		}
		return outcome{slices.Concat(result.Warnings(), found.Warnings(), found.Mistakes.Unchecked(result), doctor.LinkWarnings(profile.UnlinkedLibomp(result))), func() {
			view.Add(found, result)
			view.blindSpots.add(found, result)
			view.timelines = append(view.timelines, timelines...)
		}}, nil
	})
	if err != nil {
		return reportView{}, err
	}
	view.Warnings = append(view.Warnings, warnings...)
	if wanted.link != nil {
		view.Link = *wanted.link
	}
	view.Finish()
	return view, nil
}
