package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"omptel/emitter"
	"omptel/emitter/otlp"
	"omptel/internal/analysis"
	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// delivery is what an export as OTLP has sent.
type delivery struct {
	accepted int // spans
	// processes has, by the journal's path, the process that the trace ids were derived from. It differs from
	// the journal's header by its view, and by a later start if the journal has dropped its oldest events.
	processes map[string]*model.Process
}

// processesOf returns the processes under whose ids some inputs were sent, now or by their live export.
func (d delivery) processesOf(inputs []input) (processes []*model.Process) {
	for _, in := range inputs {
		processes = append(processes, cmp.Or(d.processes[in.Path], in.Process))
	}
	return processes
}

func (e export) send(ctx context.Context, to *otlp.Endpoint, policy otlp.RetryPolicy) (delivery, error) {
	sender, err := to.Sender(ctx, policy)
	if err != nil {
		return delivery{}, err
	}
	return e.emit(sender)
}

// emit passes journals to a sender, and closes it.
func (e export) emit(sender *otlp.Sender) (delivery, error) {
	sent := delivery{processes: map[string]*model.Process{}}
	var omitted, unsampled int
	var choices analysis.Choices
	read := func(ctx context.Context, in input, j *pipeline.Journal) (readResult, error) {
		j.Process.View = viewOf(in, j)
		sent.processes[in.Path] = j.Process
		traces := emitter.New(j.Process, emitter.Options{MaxSpans: e.limitFor(j.Process), Filter: in.filter}, sender)
		if !traces.Sampled() {
			unsampled++
			return readResult{}, nil
		}
		result, err := j.Read(ctx, func(s *model.Span) {
			choices.Add(s, &in.filter, choices.Matched || in.filter.Match(s))
			traces.Add(s)
		})
		if err != nil {
			return readResult{}, err
		}
		omitted += traces.Finish(result)
		return readResult{warnings: result.Warnings()}, nil
	}
	_, readErr := e.readEach(sender.Context(), e.inputs, oneAtATime, read)
	accepted, sendErr := sender.Close()
	sent.accepted = accepted
	err := cmp.Or(sendErr, readErr)
	if err == nil && omitted > 0 {
		e.say("the span limit left out %s; the summaries are exact, and --max-spans 0 sends all",
			text.Plural(omitted, "span"))
	}
	if err == nil && unsampled == 0 {
		err = e.checkMatch(&choices)
	}
	if unsampled > 0 {
		e.say("TRACEPARENT or OTEL_TRACES_SAMPLER left out %s; OTEL_TRACES_SAMPLER=always_on sends all",
			text.Plural(unsampled, "process"))
	}
	return sent, err
}

// limitFor is the most spans to send of a process.
func (e export) limitFor(p *model.Process) int {
	if e.maxSpans != asRecorded {
		return e.maxSpans
	}
	recorded, _ := p.Facts.Number("max_spans")
	return int(recorded)
}

// sayOverviews says where the first few processes can be seen, and how to find the others.
func (a *app) sayOverviews(processes []*model.Process, ui string) {
	const most = 4
	sampled := slices.DeleteFunc(processes, func(p *model.Process) bool { return !emitter.IsSampled(p) })
	for _, p := range sampled[:min(len(sampled), most)] {
		way := emitter.WayToOverview(p, ui)
		if len(sampled) > 1 && p.Rank == model.NoRank {
			way = fmt.Sprintf("%s (pid %d): %s", p.Program, p.PID, way)
		}
		a.say("%s", way)
	}
	if len(sampled) > most {
		tags := "omp.kind=process"
		run := sampled[0].Run
		if !slices.ContainsFunc(sampled, func(p *model.Process) bool { return p.Run != run }) {
			tags += fmt.Sprintf(" omptel.run.id=%q", run)
		}
		a.say("for the overviews of all %d processes, search for the tags %s", len(sampled), tags)
	}
}
