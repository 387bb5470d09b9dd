// Package dump writes spans or raw events as text, for tests and bug reports.
// Its names and attributes are those that are exported. It imports the stages up to pipeline.
package dump

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// tree prints a process's spans in the order of their beginning, under their parents.
type tree struct {
	out      io.Writer
	verbose  bool
	children map[uint64][]*model.Span
	ordinals map[string]map[int64]int // stand for the thread and task ids, which change between runs
}

// Spans writes a process's tree. Unless verbose, it leaves out what differs
// between two runs: times and addresses. It holds all spans in memory.
func Spans(ctx context.Context, out io.Writer, j *pipeline.Journal, verbose bool) (*model.Result, error) {
	var spans []*model.Span
	p, err := j.Read(ctx, func(s *model.Span) {
		if !s.Kind.IsMarker() {
			spans = append(spans, new(*s))
		}
	})
	if err != nil {
		return nil, err
	}
	ending := ""
	if p.Observed.Signal != 0 || p.IsRunning() {
		ending = fmt.Sprintf(" ending=%q", p.Ending())
	}
	_, err = fmt.Fprintf(out, "process %s complete=%t lost=%d unmatched=%d%s\n",
		text.Line(p.Program), p.Complete(), p.LostEvents(), p.Unmatched, ending)
	t := tree{
		out:      out,
		verbose:  verbose,
		children: byParent(spans),
		ordinals: map[string]map[int64]int{"thread": {p.PID: 0}, "task": {journal.InitialTask: 0}},
	}
	t.write(0, 1)
	return p, err
}

// byParent lists each span's children in the order of their beginning. Those of a parent that is missing are under 0.
func byParent(spans []*model.Span) map[uint64][]*model.Span {
	slices.SortFunc(spans, func(a, b *model.Span) int { return cmp.Compare(a.ID, b.ID) })
	known := map[uint64]bool{}
	for _, s := range spans {
		known[s.ID] = true
	}
	children := map[uint64][]*model.Span{}
	for _, s := range spans {
		if !known[s.Parent] {
			s.Parent = 0
		}
		children[s.Parent] = append(children[s.Parent], s)
	}
	return children
}

func (t *tree) write(parent uint64, depth int) {
	const deepest = 32 // a chain of tasks may be as long as the run
	for _, n := range t.children[parent] {
		_, _ = fmt.Fprintf(t.out, "%s%s [%s] #%d\n", strings.Repeat("  ", min(depth, deepest)),
			text.Line(n.Name()), strings.Join(t.fields(n), " "), n.ID)
		t.write(n.ID, depth+1)
	}
}

func (t *tree) fields(n *model.Span) (fields []string) {
	for _, a := range n.AppendAttributes(nil) {
		key := strings.TrimPrefix(a.Key, "omp.")
		value := fmt.Sprint(a.Value())
		switch {
		case t.verbose:
		case variesBetweenRuns(key), isInName(key), key == "thread.id" && n.Region != nil:
			continue
		case strings.HasSuffix(key, "thread.id"):
			key, value = strings.TrimSuffix(key, ".id"), t.ordinal("thread", a.Number)
		case strings.HasSuffix(key, "task.id"):
			key, value = strings.TrimSuffix(key, ".id"), t.ordinal("task", a.Number)
		}
		value = text.Line(strings.ReplaceAll(value, "\n", " < "))
		if strings.ContainsAny(value, ` "`) {
			value = strconv.Quote(value)
		}
		fields = append(fields, key+"="+value)
	}
	for _, id := range n.Links {
		fields = append(fields, fmt.Sprintf("after=#%d", id))
	}
	if n.DataEntry != nil {
		fields = append(fields, fmt.Sprintf("closes=#%d", n.DataEntry.ID))
	}
	if n.Problem() != "" {
		fields = append(fields, "error")
	}
	if t.verbose {
		fields = append(fields, fmt.Sprintf("start_ns=%d", n.Start))
	}
	return fields
}

func variesBetweenRuns(key string) bool {
	return strings.HasSuffix(key, "_ns") || strings.HasPrefix(key, "address.") || key == "image.bytes"
}

// isInName reports whether a span's name says what an attribute does.
func isInName(key string) bool {
	isPlace := strings.HasPrefix(key, "code.") && key != "code.stacktrace"
	return key == "kind" || isPlace || strings.HasPrefix(key, "lambda.")
}

func (t *tree) ordinal(kind string, id int64) string {
	seen := t.ordinals[kind]
	if _, ok := seen[id]; !ok {
		seen[id] = len(seen)
	}
	return strconv.Itoa(seen[id])
}
