package cli

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// readResult is what came of reading one journal.
type readResult struct {
	warnings []string
	// merge, if not nil, is called for one journal at a time, in the order of the inputs.
	merge func()
}

// journalReader reads one journal.
type journalReader func(context.Context, input, *pipeline.Journal) (readResult, error)

const oneAtATime = 1

func severalAtATime() int { return min(runtime.GOMAXPROCS(0), 8) }

// readEach opens the inputs and passes them to read, on some goroutines. It
// prints and returns their warnings, and the error of the first that failed.
func (a *app) readEach(ctx context.Context, inputs []input, workers int, read journalReader) ([]string, error) {
	var modules source.Modules
	defer modules.Close()
	progress := a.startProgress(inputs)
	var warnings []string
	seen := map[string]bool{}

	group, groupContext := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	// The journals are read in any order, and each then waits until the one before it has been merged.
	previous := make(chan struct{})
	close(previous)
	for _, in := range inputs {
		myTurn := previous
		done := make(chan struct{})
		previous = done
		group.Go(func() error {
			if groupContext.Err() != nil {
				return context.Cause(groupContext)
			}
			result, err := readOne(groupContext, in, &modules, progress, read)
			select {
			case <-myTurn:
			case <-groupContext.Done():
				return context.Cause(groupContext)
			}
			if err != nil {
				return err
			}
			if result.merge != nil {
				result.merge()
			}
			for _, warning := range result.warnings {
				if !seen[warning] { // ranks tend to have the same ones
					seen[warning] = true
					warnings = append(warnings, in.Path+": "+warning)
				}
			}
			close(done)
			return nil
		})
	}
	err := group.Wait()
	progress.stop()
	if err == nil && len(inputs) > 0 {
		warnings = append(warnings, inputs[0].wrappers.Warnings()...)
	}
	a.warn(warnings)
	return warnings, err
}

func readOne(
	ctx context.Context, in input, modules *source.Modules, progress *progress, read journalReader,
) (readResult, error) {
	j, err := pipeline.Open(in.Path, modules, source.DWARFAlways)
	if err != nil {
		return readResult{}, err
	}
	defer j.Close()
	j.Progress = progress.add
	j.Wrappers = in.wrappers
	j.Process.Observed = in.observed()
	result, err := read(ctx, in, j)
	result.warnings = append(result.warnings, j.Sites.Warnings()...)
	j.Sites.ResolveNew() // a crash leaves some unresolved, and the program may be gone by the next reading
	return result, err
}

func (a *app) warn(warnings []string) {
	const most = 10
	for _, warning := range warnings[:min(len(warnings), most)] {
		a.say("warning: %s", warning)
	}
	if len(warnings) > most {
		a.say("%d more warnings; report --format json has them all", len(warnings)-most)
	}
}
