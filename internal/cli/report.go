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

// reportOptions are the flags of report.
type reportOptions struct {
	selection
	format *formatChoice[reportFormat]
	by     *formatChoice[grouping]
	output *string
	top    *int
	link   findings.Link
	failOn []string
}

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
	o := reportOptions{link: findings.DefaultLink}
	o.filterFlags(cmd)
	o.format = formatFlag(cmd, reportFormats)
	o.output = outputFlag(cmd)
	o.top = countFlag(cmd, "top", report.DefaultView.Top, math.MaxInt32,
		"show `N` rows of the main table, and N findings in place of 5; 0 is all")
	cmd.Flags().Var(&o.link, "link", "the connection between host and GPU that estimated savings assume")
	cmd.Flags().StringSliceVar(&o.failOn, "fail-on", nil,
		"exit with 1 if there is a finding of these `KINDS`, such as leak,single_team,\n"+
			"or with "+allMistakes+" of any kind of mistake that the trace can show")
	cmd.Flags().StringArrayVar(&o.ignored, "ignore", nil,
		"leave out the findings whose directive or access matches this `PATTERN`,\nas for --site; may be repeated")
	o.by = choiceFlag(cmd, "by", "", "WHAT", "give the main table a row for each: ", groupings)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error { return a.report(cmd, &o, paths) }
	return cmd
}

func (a *app) report(cmd *cobra.Command, o *reportOptions, paths []string) error {
	if cmd.Flags().Changed("fail-on") && len(o.failOn) == 0 {
		return errors.New("--fail-on needs a kind of finding")
	}
	fatal, err := parseKinds(o.failOn)
	if err != nil {
		return err
	}
	inputs, warnings, err := a.inputs(&o.selection, paths...)
	if err != nil {
		return err
	}
	if err := canBeFound(fatal, inputs); err != nil {
		return err
	}
	if slices.ContainsFunc(o.failOn, meansAllMistakes) {
		if err := canShowMistakes(inputs); err != nil {
			return err
		}
		fatal = append(fatal, findings.Mistakes()...)
	}
	format := o.format.chosen
	wanted := format.needs
	wanted.link = &o.link
	wanted.everyGrouping = wanted.everyGrouping || o.by.chosen.table != nil
	data, err := a.buildReport(cmd.Context(), inputs, wanted)
	if err != nil {
		return err
	}
	data.Warnings = append(data.Warnings, warnings...)
	data.style = styleOf(a.stdout, *o.output)
	data.command = sameSelection(cmd, paths)
	data.view = *cmp.Or(format.view, &report.DefaultView)
	data.by = o.by.chosen
	data.view.By = data.by.table
	if cmd.Flags().Changed("top") {
		data.view.Top = *o.top
		data.view.Findings = *o.top
	}
	if o.format.name == formatCSV {
		a.sayAll(data.Caveats())
	}
	if err := a.write(*o.output, func(w io.Writer) error { return format.write(w, data) }); err != nil {
		return err
	}
	return a.failOn(fatal, data)
}

// sameSelection returns a command that reports on the same run and sites.
// The page adds a format, a rank and times to it.
func sameSelection(cmd *cobra.Command, paths []string) string {
	leftOut := []string{"format", "output", "rank", "from", "to", "top", "by", "fail-on", "link"}
	words := []string{cmd.CommandPath()}
	for _, path := range paths {
		words = append(words, text.ShellWord(path))
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains(leftOut, flag.Name) {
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

// buildReport analyses each input, and merges the processes into one profile.
func (a *app) buildReport(ctx context.Context, inputs []input, wanted needs) (reportData, error) {
	data := reportData{Profile: profile.New()}
	drawn := inputs[:min(len(inputs), timeline.MaxProcesses)]
	read := func(ctx context.Context, in input, j *pipeline.Journal) (readResult, error) {
		found := analysis.New(in.filter)
		found.Brief = !wanted.everyGrouping
		sink := found.Add
		var picture *timeline.Timeline
		if wanted.timelines && slices.ContainsFunc(drawn, func(other input) bool { return other.Path == in.Path }) {
			picture, sink = drawing(found, j.Process, in, len(drawn))
		}
		if wanted.watch != nil {
			watcher := wanted.watch(found)
			sink = watcher.Around(sink)
			defer func() { watcher.Finish(j.Sites.Code()) }()
		}
		result, err := j.Read(ctx, sink)
		if err != nil {
			return readResult{}, err
		}
		warnings := slices.Concat(
			result.Warnings(),
			found.Warnings(),
			found.Mistakes.Unchecked(result),
			doctor.LinkWarnings(profile.UnlinkedLibomp(result)),
		)
		merge := func() {
			data.Add(found, result)
			if picture != nil {
				data.timelines = append(data.timelines, picture)
			}
		}
		return readResult{warnings, merge}, nil
	}
	workers := severalAtATime()
	if wanted.watch != nil {
		workers = oneAtATime
	}
	warnings, err := a.readEach(ctx, inputs, workers, read)
	if err != nil {
		return reportData{}, err
	}
	data.Warnings = append(data.Warnings, warnings...)
	if wanted.link != nil {
		data.Link = *wanted.link
	}
	data.Finish()
	if wanted.timelines {
		err = drawSlowest(ctx, &data, inputs[len(drawn):])
	}
	return data, err
}

// drawing returns one of share timelines, and a sink for both that and the analysis.
func drawing(found *analysis.Analysis, p *model.Process, in input, share int) (*timeline.Timeline, model.Sink) {
	picture := timeline.New(p, in.filter, share)
	picture.Arrays = &found.Arrays
	return picture, func(s *model.Span) {
		found.Add(s)
		picture.Add(s)
	}
}

// drawSlowest puts the slowest rank in the last timeline's place, if it is not drawn. Only the profile says which
// that is, so it is read again.
func drawSlowest(ctx context.Context, data *reportData, undrawn []input) error {
	slowest := data.SlowestProcess()
	i := slices.IndexFunc(undrawn, func(in input) bool { return slowest != nil && in.Path == slowest.Journal })
	if i < 0 {
		return nil
	}
	read := func(ctx context.Context, in input, j *pipeline.Journal) (readResult, error) {
		picture, sink := drawing(analysis.New(in.filter), j.Process, in, len(data.timelines))
		data.timelines[len(data.timelines)-1] = picture
		_, err := j.Read(ctx, sink)
		return readResult{}, err
	}
	_, err := silentApp().readEach(ctx, undrawn[i:i+1], oneAtATime, read)
	return err
}
