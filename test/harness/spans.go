package harness

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// Span is a span of OTLP's JSON form, with its attributes as text.
type Span struct {
	TraceID, SpanID, ParentSpanID, Name string
	StartTimeUnixNano, EndTimeUnixNano  string
	Links                               []struct{ TraceID, SpanID string }
	Status                              struct{ Code int }
	Attributes                          Attributes
	Resource                            Attributes `json:"-"`
}

// Attributes are OTLP's keys and values.
type Attributes []struct {
	Key   string
	Value map[string]any
}

// Text returns an attribute's value, or "".
func (a Attributes) Text(key string) string {
	for _, attribute := range a {
		for _, value := range attribute.Value {
			if attribute.Key == key {
				return fmt.Sprint(value)
			}
		}
	}
	return ""
}

// Number returns an attribute's value, or 0.
func (a Attributes) Number(key string) int {
	n, _ := strconv.Atoi(a.Text(key))
	return n
}

// Kind is the omp.kind attribute.
func (s Span) Kind() string { return s.Attributes.Text("omp.kind") }

// Traces is one message of OTLP's JSON form.
type Traces struct {
	ResourceSpans []struct {
		Resource   struct{ Attributes Attributes }
		ScopeSpans []struct{ Spans []Span }
	}
}

// Spans flattens the message.
func (traces Traces) Spans() (spans []Span) {
	for _, resource := range traces.ResourceSpans {
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				span.Resource = resource.Resource.Attributes
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// ParseSpans reads OTLP's JSON lines.
func ParseSpans(t testing.TB, lines string) (spans []Span) {
	t.Helper()
	for line := range strings.Lines(lines) {
		spans = append(spans, Decode[Traces](t, line).Spans()...)
	}
	return spans
}

// SpansOf runs omptel export on the default folder.
func SpansOf(t testing.TB, dir string, flags ...string) []Span {
	t.Helper()
	command := append([]string{Omptel, "export", "--format", "otlp-json", "omptel-traces"}, flags...)
	return ParseSpans(t, Must(t, dir, command...).Stdout)
}

// Count adds up the detailed spans.
func Count(spans []Span) (totals Totals) {
	counters := map[string]*int{
		"target":     &totals.Regions,
		"enter_data": &totals.Regions,
		"exit_data":  &totals.Regions,
		"update":     &totals.Regions,
		"kernel":     &totals.Kernels,
		"alloc":      &totals.Allocs,
		"free":       &totals.Frees,
	}
	directions := map[string]*Copies{"h2d": &totals.H2D, "d2h": &totals.D2H, "d2d": &totals.D2D}
	for _, s := range spans {
		if counter := counters[s.Kind()]; counter != nil {
			*counter++
		} else if copies := directions[s.Attributes.Text("omp.copy.direction")]; copies != nil {
			copies.Count++
			copies.Bytes += s.Attributes.Number("omp.bytes")
		}
	}
	return totals
}

// CheckTree fails unless span ids are unique, every parent is in its child's
// trace, and each trace has one root and at most 5,000 spans.
func CheckTree(t testing.TB, spans []Span) (traces map[string][]Span) {
	t.Helper()
	byID, roots := map[string]Span{}, map[string]int{}
	traces = map[string][]Span{}
	for _, s := range spans {
		if _, seen := byID[s.SpanID]; seen {
			t.Fatalf("span %s (%s) is there twice", s.SpanID, s.Name)
		}
		byID[s.SpanID] = s
		traces[s.TraceID] = append(traces[s.TraceID], s)
	}
	for _, s := range spans {
		if s.ParentSpanID == "" || s.Kind() == "process" {
			roots[s.TraceID]++
		} else if byID[s.ParentSpanID].TraceID != s.TraceID {
			t.Fatalf("the parent of %s is not in its trace", s.Name)
		}
	}
	for id, members := range traces {
		if roots[id] != 1 || len(members) > 5000 {
			t.Fatalf("trace %s has %d roots and %d spans", id, roots[id], len(members))
		}
	}
	return traces
}

// CheckPhases fails unless all regions of test/e2e/testdata/phases.c hang under their ranges, in several traces.
func CheckPhases(t testing.TB, spans []Span) {
	t.Helper()
	names, under := map[string]string{}, map[string]int{}
	for _, s := range spans {
		names[s.SpanID] = s.Name
	}
	for _, s := range spans {
		if s.Kind() == "target" {
			under[names[s.ParentSpanID]+" "+s.Attributes.Text("omp.range")]++
		}
	}
	traces := CheckTree(t, spans)
	dynamics, halo := under["dynamics solve/timestep/dynamics"], under["halo solve/timestep/halo"]
	if dynamics != 60*19 || halo != 60 || len(traces) < 4 {
		t.Errorf("in %d traces, the regions' parents and ranges are %v", len(traces), under)
	}
}
