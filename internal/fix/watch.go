package fix

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"omptel/internal/analysis"
	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/mistakes"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Watch makes the Watcher of a process, given the analysis that has its ledger.
type Watch func(*analysis.Analysis) *Watcher

// Watcher takes the spans of one process, and adds what they show to an observation.
type Watcher struct {
	into   *observation
	copy   *workspace
	judged map[place]bool
	stacks map[string]*stack // shared by a run's processes, so that equal stacks are one

	ledger    *arrays.Ledger
	filter    *model.Filter
	byStack   map[*model.Stack]*stack
	live      map[*arrays.Array]*instance
	instances []*instance
	ran       []*model.Access
	coverage  *coverage
}

// instance is one array of one process.
type instance struct {
	*array
	of     *arrays.Array
	hull   model.Extent
	byItem map[itemKey]*use
	done   map[place]*use // what the operations and the accesses of a construct have added
}

type itemKey struct {
	stack    *stack
	variable string
}

func (w *Watcher) stackOf(s *model.Stack) *stack {
	if known := w.byStack[s]; known != nil {
		return known
	}
	var places []place
	for _, frame := range slices.Backward(s.Frames()) {
		if at, isOwn := w.copy.placeOf(frame.Path(), cmp.Or(frame.Line, frame.NearLine)); isOwn {
			places = append(places, at)
		}
	}
	text := fmt.Sprint(places)
	if w.stacks[text] == nil {
		w.stacks[text] = &stack{places, text}
	}
	w.byStack[s] = w.stacks[text]
	return w.stacks[text]
}

func (w *Watcher) instanceAt(address uint64) *instance {
	of := w.ledger.Find(address)
	if of == nil {
		return nil
	}
	if w.live[of] == nil {
		w.live[of] = &instance{array: newArray(), of: of, byItem: map[itemKey]*use{}, done: map[place]*use{}}
		w.instances = append(w.instances, w.live[of])
	}
	return w.live[of]
}

func (i *instance) at(construct place) *use {
	if i.done[construct] == nil {
		i.done[construct] = new(use)
	}
	return i.done[construct]
}

// Around returns a sink that watches what another, which feeds the ledger, is given.
func (w *Watcher) Around(sink model.Sink) model.Sink {
	return func(s *model.Span) {
		w.before(s)
		sink(s)
		w.after(s)
	}
}

func (w *Watcher) before(s *model.Span) {
	if s.Kind != model.ArrayEnded || s.Stack == nil {
		return
	}
	if i := w.instanceAt(s.Host); i != nil {
		i.freed[w.stackOf(s.Stack)] = true
	}
}

func (w *Watcher) after(s *model.Span) {
	switch {
	case s.Kind == model.ArrayBegan:
		if i := w.instanceAt(s.Host); i != nil {
			i.allocated[w.stackOf(s.Stack)], i.isOnHeap = true, true
		}
	case s.Kind == model.Accessed:
		w.access(s)
	case s.Kind.IsRegion():
		w.region(s)
	case s.Kind.IsOperation() && s.Counts() && s.Region != nil:
		w.operation(s)
	}
}

func (w *Watcher) region(s *model.Span) {
	at, site := w.stackOf(s.Stack), s.Site()
	if frames := s.Stack.Frames(); len(frames) > 0 {
		site = frames[0]
	}
	if _, isOwn := w.copy.placeOf(site.Path(), 1); !isOwn {
		w.into.lacksG = w.into.lacksG || site.Dir == ""
		w.into.foreign[site.Path()] = true
		return
	}
	if at.innermost().line == 0 { // an edit has added it
		return
	}
	w.into.launched[at.innermost()] = true
	pointees := map[string]bool{}
	for _, item := range s.Items {
		pointees[item.Variable] = pointees[item.Variable] || item.Type.Has(model.MapPointee)
	}
	for k, item := range s.Items {
		isStructure := !item.Type.Has(model.MapMember) && k+1 < len(s.Items) && s.Items[k+1].Type.Has(model.MapMember)
		isDescriptor := pointees[item.Variable] && !item.Type.Has(model.MapPointee)
		isCopy := item.Type.Has(model.MapPrivate|model.MapLiteral) && item.Bytes > 0
		if i := w.instanceAt(item.Host); i != nil && !isStructure && !isDescriptor && !isCopy {
			i.add(at, s, item)
		}
	}
}

func (i *instance) add(at *stack, region *model.Span, item model.Item) {
	key, memory := itemKey{at, item.Variable}, item.Extent()
	u := i.byItem[key]
	if u == nil {
		u = &use{stack: at, variable: item.Variable, isKernel: region.Kind == model.Target, common: memory}
		i.byItem[key], i.uses = u, append(i.uses, u)
	}
	u.runs++
	u.nowait = u.nowait || region.Has(model.Nowait)
	i.devices[region.Device] = true
	if memory.Bytes == 0 { // a pointer into it
		return
	}
	if u.types == 0 {
		u.common = memory
	}
	u.types |= item.Type
	u.isMember = item.Type.Has(model.MapMember) && !item.Type.Has(model.MapPointee)
	start := max(u.common.Start, memory.Start)
	u.common = model.Extent{Start: start, Bytes: max(start, min(u.common.End(), memory.End())) - start}
	start = min(cmp.Or(i.hull.Start, memory.Start), memory.Start)
	i.hull = model.Extent{Start: start, Bytes: max(i.hull.End(), memory.End()) - start}
}

func (w *Watcher) operation(s *model.Span) {
	cost := findings.Cost{Operations: 1, Estimated: true}
	if s.Direction == model.HostToDevice || s.Direction == model.DeviceToHost {
		cost.Copied = s.Bytes
	}
	w.into.moved += cost.Copied
	i := w.instanceAt(s.Host)
	if i == nil {
		return
	}
	i.cost.Add(cost)
	done := i.at(w.stackOf(s.Region.Stack).innermost())
	done.frees, done.copies = done.frees || s.Kind == model.Free, done.copies || cost.Copied > 0
	if s.Kind == model.Alloc {
		done.allocations++
	}
}

func (w *Watcher) access(s *model.Span) {
	seen := s.Access
	switch seen.What {
	case journal.SeenRan:
		w.ran = append(w.ran, seen)
		return
	case journal.SeenValues:
		w.into.values[w.stackOf(seen.At).innermost()] += seen.Values
		return
	case journal.SeenFirstMapped:
		w.ledger.At(s.Extent(), cmp.Or(seen.At.Own(), s.Site()))
	}
	i := w.instanceAt(cmp.Or(s.Host, seen.First))
	if i == nil {
		return
	}
	var kernel place
	if site := seen.At.Kernel(); site != nil {
		kernel, _ = w.copy.placeOf(site.Path(), site.Line)
	}
	switch what := seen.What; {
	case what == journal.SeenFirstMapped:
		i.windows[w.coverage] = min(seen.Times, cmp.Or(i.windows[w.coverage], seen.Times))
	case what == journal.SeenHostRead || what == journal.SeenHostWrite:
		i.touches[touch{w.stackOf(seen.At), what == journal.SeenHostWrite, seen.Directive != nil}] = true
	case what == journal.SeenKernelWrite:
		i.at(kernel).written += seen.Bytes
	case what == journal.SeenNeedToDevice:
		i.at(kernel).readsCopy = true
		i.needed += seen.Bytes
	case what == journal.SeenNeedToHost:
		i.needed += seen.Bytes
	case mistakes.IsRestore(seen):
		i.restoredAt = w.stackOf(seen.Directive)
	case w.isIgnored(seen):
		i.isJudged = true
	default:
		i.slips = append(i.slips, slip{
			what, s.Device == model.NoDevice, seen.Other == model.NoDevice,
			w.stackOf(seen.At), w.stackOf(seen.Writer), w.stackOf(seen.Directive),
		})
	}
}

// isIgnored remembers the lines that --ignore matches before any edit, since an edit moves them.
func (w *Watcher) isIgnored(seen *model.Access) bool {
	c := mistakes.Case{Site: seen.Directive.Own(), Evidence: mistakes.Evidence{Access: seen.At.OwnFrames()}}
	at := w.stackOf(seen.At).innermost()
	w.judged[at] = w.judged[at] || w.copy.edited == nil && c.IsIgnoredBy(w.filter)
	return w.judged[at]
}

// Finish takes the process's code, once all its spans have come.
func (w *Watcher) Finish(code source.Code) {
	for _, path := range code.Files {
		if at, isOwn := w.copy.placeOf(path, 1); isOwn {
			w.into.files[at.path] = true
		}
	}
	w.cover(code.Rows)
	for _, i := range w.instances {
		if len(i.uses) == 0 {
			continue
		}
		i.finish()
		if known := w.into.arrays[i.key]; known != nil {
			known.merge(i.array)
		} else {
			w.into.arrays[i.key] = i.array
		}
	}
}

func (w *Watcher) cover(rows []source.CodeRow) {
	lastRan := make([]uint64, len(rows))
	for _, stretch := range w.ran {
		i := sort.Search(len(rows), func(i int) bool { return uint64(rows[i].Number) >= stretch.First })
		for ; i < len(rows) && uint64(rows[i].Number) <= stretch.Last; i++ {
			lastRan[i] = max(lastRan[i], stretch.Times+1)
		}
	}
	for i, row := range rows {
		at, isOwn := w.copy.placeOf(row.Path, row.Line)
		if old, isKnown := w.coverage.whole[at]; isOwn && (!isKnown || lastRan[i] < old) {
			w.coverage.whole[at] = lastRan[i]
		}
		w.coverage.part[at] = w.coverage.part[at] || lastRan[i] > 0
	}
}

func (i *instance) finish() {
	i.names, i.bytes = i.of.Names, i.hull.Bytes
	i.isWhole = !i.isOnHeap || i.hull == i.of.Extent
	runs := map[place]uint64{}
	for _, u := range i.uses {
		runs[u.stack.innermost()] += u.runs
	}
	for _, u := range i.uses {
		done, all := i.at(u.stack.innermost()), runs[u.stack.innermost()]
		u.covers = u.common == i.hull && u.types != 0
		u.frees, u.copies, u.readsCopy, u.writes = done.frees, done.copies, done.readsCopy, done.written > 0
		u.allocations = (done.allocations*u.runs + all - 1) / all
		u.overwrites = u.covers && done.written >= all*i.bytes
	}
	// An edit changes neither where an array is allocated nor which kernel gets it first.
	first := i.uses[max(0, slices.IndexFunc(i.uses, func(u *use) bool { return u.isKernel }))]
	i.key = first.stack.text + source.WithoutSection(first.variable)
	for allocation := range i.allocated {
		i.key += allocation.text
	}
}
