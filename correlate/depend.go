package correlate

import (
	"maps"
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
)

// Links come from the depend clauses themselves, since a runtime reports an
// edge only while its predecessor is unfinished.

const (
	maxLinks     = 128 // also the OpenTelemetry SDK's default limit
	maxVariables = 1 << 17
)

// result is where a task's region puts its span for the successors. It points
// to nothing, so a long chain of tasks is not kept alive.
type result struct {
	span     uint64
	ofTarget bool
}

// predecessor is a task that later ones may wait for. Of a target task only the result is kept.
type predecessor struct {
	result *result
	host   *task // nil for a target task
}

func (t *task) asPredecessor() predecessor {
	if t.isTarget() {
		return predecessor{result: t.result}
	}
	return predecessor{t.result, t}
}

// scope holds the dependences among the children of one task.
type scope struct {
	variables map[uint64]*variable
	allMemory []predecessor
	lastWait  *task
	offloads  bool
}

// variable holds the last two groups of tasks that named an address. The tasks
// of a group do not wait for each other.
type variable struct {
	kind           ompt.DependenceType
	last, previous []predecessor
}

func (c *Correlator) scope(parent uint64) *scope {
	if c.variables >= maxVariables {
		c.dropScopes()
	}
	s := c.scopes[parent]
	if s == nil {
		s = &scope{variables: map[uint64]*variable{}}
		c.scopes[parent] = s
		c.variables++
	}
	return s
}

// dropScopes forgets those without a target task, and if that is not enough, all.
func (c *Correlator) dropScopes() {
	maps.DeleteFunc(c.scopes, func(_ uint64, s *scope) bool { return !s.offloads })
	c.variables = 0
	for _, s := range c.scopes {
		c.variables += 1 + len(s.variables)
	}
	if c.variables > maxVariables/2 {
		c.Forgotten += uint64(c.variables)
		c.scopes = map[uint64]*scope{}
		c.variables = 0
	}
}

func (c *Correlator) depend(item *journal.DependFields) {
	t, ok := c.tasks.get(item.Task())
	if !ok || t.result == nil {
		return
	}
	t.order.Depends = true
	s := c.scope(t.parentID)
	s.offloads = s.offloads || t.isTarget() || t.flags&ompt.TaskTaskwait != 0
	if kind := item.Type(); kind == ompt.DependOutAllMemory || kind == ompt.DependInOutAllMemory {
		c.variables -= len(s.variables)
		s.addOnAllMemory(t)
		return
	}
	v := s.variables[item.Address()]
	if v == nil {
		v = &variable{last: slices.Clone(s.allMemory)}
		s.variables[item.Address()] = v
		c.variables++
	}
	v.add(t, item.Type())
}

// addOnAllMemory takes a task that names omp_all_memory. It follows all earlier ones, and stands for them from now on.
func (s *scope) addOnAllMemory(t *task) {
	t.follow(s.allMemory)
	for _, address := range slices.Sorted(maps.Keys(s.variables)) {
		t.follow(s.variables[address].last)
	}
	s.variables = map[uint64]*variable{}
	s.allMemory = []predecessor{t.asPredecessor()}
}

// add takes a task that names the variable. It joins the last group, or begins the next.
func (v *variable) add(t *task, kind ompt.DependenceType) {
	shared := kind == ompt.DependIn || kind == ompt.DependMutexInOutSet || kind == ompt.DependInOutSet
	if kind != v.kind || !shared {
		v.kind = kind
		v.previous, v.last = v.last, v.previous[:0]
	}
	t.follow(v.previous)
	v.last = append(v.last, t.asPredecessor())
	v.last = trim(v.last, func(p predecessor) bool { return p.host != nil && !p.host.precedesTask })
}

// trim drops the oldest entry of a list that is too long, one of the host's if there is one.
func trim[T any](list []T, ofHost func(T) bool) []T {
	if len(list) <= maxLinks {
		return list
	}
	i := max(slices.IndexFunc(list, ofHost), 0)
	return slices.Delete(list, i, i+1)
}

// follow makes t wait for tasks, and through the host's tasks for what they wait for.
func (t *task) follow(predecessors []predecessor) {
	add := func(r *result) {
		if r != t.result && !slices.Contains(t.waitsFor, r) {
			t.waitsFor = trim(append(t.waitsFor, r), func(r *result) bool { return !r.ofTarget && r.span == 0 })
		}
	}
	for _, p := range predecessors {
		if p.host != nil && (!p.host.precedesTask || p.result.span == 0) {
			for _, r := range p.host.waitsFor {
				if r.ofTarget || r.span != 0 {
					add(r)
				}
			}
		}
		add(p.result)
	}
}

// links returns the spans that the task waited for, once.
func (t *task) links(memory *slab[uint64]) []uint64 {
	if t.linked {
		return nil
	}
	t.linked = true
	links := memory.make(len(t.waitsFor))[:0]
	for _, r := range t.waitsFor {
		if r.span != 0 {
			links = append(links, r.span)
		}
	}
	return links
}
