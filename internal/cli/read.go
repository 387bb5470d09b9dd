package cli

import (
	"context"
	"runtime"

	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// reading says what to do with each journal.
type reading struct {
	parallel bool
	// work reads a process, perhaps beside others. What it returns, if not nil,
	// is called for one process at a time, in the order of the inputs.
	work func(context.Context, input, *pipeline.Process) (func(), error)
}

// read takes journals through the pipeline, and prints and returns their warnings.
func (a *app) read(ctx context.Context, inputs []input, r reading) (warnings []string, err error) {
	type result struct {
		process *pipeline.Process
		merge   func()
		err     error
	}
	var modules source.Modules
	defer modules.Close()
	progress := a.startProgress(inputs)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	start := func(in input) chan result {
		done := make(chan result, 1)
		go func() {
			var res result
			if res.process, res.err = pipeline.OpenJournal(in.Path, &modules, source.Full); res.err == nil {
				res.process.Progress = progress.add
				res.merge, res.err = r.work(ctx, in, res.process)
				res.process.Close()
			}
			done <- res
		}()
		return done
	}
	workers := 1
	if r.parallel {
		workers = min(runtime.GOMAXPROCS(0), 8)
	}
	var running []chan result
	seen := map[string]bool{}
	for next := 0; len(running) > 0 || next < len(inputs) && err == nil; {
		if len(running) < workers && next < len(inputs) && err == nil {
			running, next = append(running, start(inputs[next])), next+1
			continue
		}
		res := <-running[0]
		running = running[1:]
		if err == nil && res.err != nil {
			err = res.err
			cancel()
		}
		if err != nil {
			continue
		}
		if res.merge != nil {
			res.merge()
		}
		for _, warning := range res.process.Warnings() {
			if !seen[warning] { // ranks tend to have the same ones
				seen[warning], warnings = true, append(warnings, res.process.File.Path+": "+warning)
			}
		}
	}
	progress.stop()
	a.warn(warnings)
	return warnings, err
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
