package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"omptel/emitter/otlp"
	"omptel/internal/cli/runs"
	"omptel/internal/journal"
	"omptel/internal/settings"
	"omptel/internal/text"
)

// liveExports is how far the processes of a run came with their own exports.
// One that tried has told the user what it did not send, and why.
type liveExports struct {
	unsent              []input
	someTried, allTried bool
	someDropped         bool // an unsent journal has lost its oldest events
}

func liveExportsOf(inputs []input) liveExports {
	live := liveExports{allTried: true}
	for _, in := range inputs {
		status := statusOf(in.Path)
		live.someTried = live.someTried || status.ExportTried
		live.allTried = live.allTried && status.ExportTried
		if !status.Exported {
			live.unsent = append(live.unsent, in)
			live.someDropped = live.someDropped || status.HasDropped()
		}
	}
	return live
}

// statusOf leaves it to the export to say why a journal cannot be opened.
func statusOf(path string) journal.Status {
	file, err := journal.Open(path)
	if err != nil {
		return journal.Status{}
	}
	defer func() { _ = file.Close() }()
	return file.Status()
}

// exportRest sends what the library did not: the journals of record mode, of forked
// children, of processes that were killed, and of those whose live export fell short.
func (a *app) exportRest(ctx context.Context, t *tracing, inputs []input) {
	to, err := otlp.FromEnvironment("")
	if otlp.Unwanted(err) {
		return
	}
	live := liveExportsOf(inputs)
	ui, badUI := settings.UI("")
	var sent delivery
	if len(live.unsent) == 0 {
		if !t.quiet && !runs.IsOneOfSeveralRanks() { // a rank's closing line is the library's
			a.sayOverviews(sent.processesOf(inputs), ui)
		}
		return
	}
	if err == nil {
		if !live.someTried { // else the library has warned of the settings
			a.warn(to.Warnings)
			if badUI != nil {
				a.say("%v", badUI)
			}
		}
		// A collector that hangs costs one short wait, and one that works gets its time.
		flush := settings.FlushTimeout()
		policy := otlp.RetryPolicy{
			FirstTimeout: max(flush, 2*time.Second),
			BatchTimeout: max(flush, defaultBatchTimeout),
		}
		sent, err = export{app: a, inputs: live.unsent, maxSpans: asRecorded}.send(ctx, to, policy)
	}
	if err != nil {
		a.sayRestNotSent(t, live, sent.accepted, err)
		return
	}
	switch {
	case sent.accepted == 0: // the sampler left everything out
		return
	case live.someTried && !live.someDropped:
		a.say("sent the rest to %s, which now has the whole trace", to)
	default:
		a.say("sent %s to %s", text.Plural(sent.accepted, "span"), to)
	}
	a.sayOverviews(sent.processesOf(inputs), ui)
}

func (a *app) sayRestNotSent(t *tracing, live liveExports, accepted int, err error) {
	advice := fmt.Sprintf("to send them all: omptel export --run %s %s",
		text.ShellWord(live.unsent[0].run.ID), text.ShellWord(t.folder))
	switch {
	case live.allTried && (accepted == 0 || errors.Is(err, otlp.ErrRejected)): // the user has been told just that
	case live.someTried:
		a.say("the rest of the spans were not all sent: %v; %s", err, advice)
	default:
		a.say("%v; %s", otlp.NotSent(accepted, err), advice)
	}
}
