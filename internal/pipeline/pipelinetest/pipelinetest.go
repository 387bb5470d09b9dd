// Package pipelinetest takes a journal in text form through the pipeline, for
// the tests of what consumes spans. journaltest.SaveText describes the form.
package pipelinetest

import (
	"testing"

	"omptel/internal/journal/journaltest"
	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// Open returns the journal, which is closed when the test ends.
func Open(t testing.TB, text string) *pipeline.Journal {
	t.Helper()
	j, err := pipeline.Open(journaltest.SaveText(t, text), new(source.Modules), source.DWARFAlways)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(j.Close)
	return j
}

// Read passes the journal's spans to sink.
func Read(t testing.TB, text string, sink model.Sink) *model.Result {
	t.Helper()
	result, err := Open(t, text).Read(t.Context(), sink)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Spans returns the journal's spans, in the order in which a sink gets them, without the progress markers.
func Spans(t testing.TB, text string) (spans []*model.Span, result *model.Result) {
	t.Helper()
	result = Read(t, text, func(s *model.Span) {
		if !s.Kind.IsProgress() {
			spans = append(spans, new(*s))
		}
	})
	return spans, result
}
