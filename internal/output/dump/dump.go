// Package dump writes spans or raw events as text, for tests and bug reports.
// It takes names and attributes from the emitter, so it shows what is exported.
package dump

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"omptel/correlate"
	"omptel/emitter"
	"omptel/internal/journal"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

type node struct {
	correlate.Span
	place *pipeline.Place
}

// tree prints a process's spans in the order of their beginning, under their parents.
type tree struct {
	out      io.Writer
	process  *pipeline.Process
	verbose  bool
	children map[uint64][]*node
	ordinals map[string]map[int64]int // stand for the thread and task ids, which change between runs
}

// Spans writes a process's tree. Unless verbose, it leaves out what differs
// between two runs: times and addresses. It holds all spans in memory.
func Spans(ctx context.Context, out io.Writer, p *pipeline.Process, verbose bool) error {
	var nodes []*node
	known := map[uint64]bool{}
	err := p.Read(ctx, func(s *correlate.Span, place *pipeline.Place) {
		if !s.Kind.IsMarker() {
			nodes, known[s.ID] = append(nodes, &node{*s, place}), true
		}
	})
	if err != nil {
		return err
	}
	slices.SortFunc(nodes, func(a, b *node) int { return cmp.Compare(a.ID, b.ID) })
	t := tree{out, p, verbose, map[uint64][]*node{}, map[string]map[int64]int{"thread": {p.PID: 0}, "task": {journal.TaskInitial: 0}}}
	for _, n := range nodes {
		if !known[n.Parent] {
			n.Parent = 0
		}
		t.children[n.Parent] = append(t.children[n.Parent], n)
	}
	_, err = fmt.Fprintf(out, "process %s complete=%t lost=%d unmatched=%d\n", text.Line(p.Program), p.Complete(), p.LostEvents(), p.Unmatched)
	t.write(0, 1)
	return err
}

func (t *tree) write(parent uint64, depth int) {
	const deepest = 32 // a chain of tasks may be as long as the run
	for _, n := range t.children[parent] {
		_, _ = fmt.Fprintf(t.out, "%s%s [%s] #%d\n", strings.Repeat("  ", min(depth, deepest)),
			text.Line(emitter.Name(&n.Span, n.place)), strings.Join(t.fields(n), " "), n.ID)
		t.write(n.ID, depth+1)
	}
}

func (t *tree) fields(n *node) (fields []string) {
	for _, a := range emitter.Attributes(nil, t.process, &n.Span, n.place) {
		key, value := strings.TrimPrefix(string(a.Key), "omp."), a.Value.String()
		varies := strings.HasSuffix(key, "_ns") || strings.HasPrefix(key, "address.") || key == "image.bytes"
		inName := key == "kind" || strings.HasPrefix(key, "code.") && key != "code.stacktrace"
		switch {
		case t.verbose:
		case varies, inName, key == "thread.id" && n.Region != nil:
			continue
		case strings.HasSuffix(key, "thread.id"):
			key, value = strings.TrimSuffix(key, ".id"), t.ordinal("thread", a.Value.AsInt64())
		case strings.HasSuffix(key, "task.id"):
			key, value = strings.TrimSuffix(key, ".id"), t.ordinal("task", a.Value.AsInt64())
		}
		if value = text.Line(strings.ReplaceAll(value, "\n", " < ")); strings.ContainsAny(value, ` "`) {
			value = strconv.Quote(value)
		}
		fields = append(fields, key+"="+value)
	}
	for _, id := range n.Links {
		fields = append(fields, fmt.Sprintf("after=#%d", id))
	}
	if n.Opening != nil {
		fields = append(fields, fmt.Sprintf("closes=#%d", n.Opening.ID))
	}
	if emitter.Problem(&n.Span) != "" {
		fields = append(fields, "error")
	}
	if t.verbose {
		fields = append(fields, fmt.Sprintf("start_ns=%d", n.Start))
	}
	return fields
}

func (t *tree) ordinal(kind string, id int64) string {
	seen := t.ordinals[kind]
	if _, ok := seen[id]; !ok {
		seen[id] = len(seen)
	}
	return strconv.Itoa(seen[id])
}
