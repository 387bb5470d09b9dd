package correlate

import (
	"math"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
	"omptel/internal/journal/schema"
	"omptel/internal/model"
)

// turn is one turn of a loop: its records, and the spans that the correlator made of them.
type turn struct {
	thread    uint32
	firstID   uint64 // of its spans
	steps     []step
	begins    []int // the step at which each span began, in the order of their ids
	spans     []turnSpan
	blocks    int // that it has allocated and not freed
	irregular bool
}

// step is a record of the turn.
type step struct {
	journal.Record
	// For each of the first fields, all bits are set if the record has it, and if it is an id.
	has, isID [firstFields]uint64
	isLong    bool // it has more fields
}

// firstFields is how many are compared one by one, since the ids are among them.
const firstFields = 4

// turnSpan says where a span lies in the turn.
type turnSpan struct {
	number     uint64 // its id, from the turn's first
	begin, end int    // steps
	outermost  bool
	device     int32 // that it keeps busy, or NoDevice
}

// layouts has, for each type of record that a folded loop may hold, its
// fields and which of them is a region's id. The first is its own id, but in an item.
var layouts = func() (table [journal.Item + 1]struct{ count, atEnd, region int }) {
	for _, t := range []journal.Type{journal.Target, journal.Submit, journal.DataOp, journal.Item} {
		record := schema.Lookup(int(t))
		table[t].count, table[t].atEnd, table[t].region = len(record.Fields), record.AtEnd, journal.RegionField(t)
	}
	return table
}()

// fieldsOf returns a count of 0 for a record that no folded loop holds.
func fieldsOf(r *journal.Record) (count, region int) {
	if int(r.Type) >= len(layouts) {
		return 0, 0
	}
	layout := &layouts[r.Type]
	if r.Endpoint == ompt.End {
		return layout.atEnd, 0
	}
	return layout.count, layout.region
}

func isItem(r *journal.Record) bool { return r.Type == journal.Item }

// addRecord comes after the spans that the record has ended.
func (t *turn) addRecord(r *journal.Record, beganSpan bool) {
	s := step{Record: *r}
	count, region := fieldsOf(r)
	for i := range min(count, firstFields) {
		if s.has[i] = math.MaxUint64; i == 0 && !isItem(r) || i > 0 && i == region && r.Fields[i] != 0 {
			s.isID[i] = math.MaxUint64
		}
	}
	s.isLong = count > firstFields
	if beganSpan {
		t.begins = append(t.begins, len(t.steps))
	}
	t.steps = append(t.steps, s)
}

func (t *turn) addSpan(s *model.Span) {
	const plain = model.Concurrent | model.Enqueued | model.Pinned | model.UnseenBlock
	number := s.ID - t.firstID
	if s.Flags&^plain != 0 || s.ID < t.firstID || number >= uint64(len(t.begins)) || s.Block != nil && s.Block.ID < t.firstID {
		t.irregular = true
		return
	}
	span := turnSpan{number, t.begins[number], len(t.steps), s.Region == nil, model.NoDevice}
	if s.OnDevice() {
		span.device = s.Device
	}
	// An operation holds nothing, and a region only its own operations and items.
	t.irregular = t.irregular || s.Kind.IsOperation() && span.end != span.begin+1 || span.outermost && span.begin != t.afterLastUnit()
	if s.Block != nil && s.Kind == model.Alloc {
		t.blocks++
	} else if s.Block != nil {
		t.blocks--
	}
	t.spans = append(t.spans, span)
}

// afterLastUnit is the step after the latest outermost span.
func (t *turn) afterLastUnit() int {
	for i := len(t.spans) - 1; i >= 0; i-- {
		if t.spans[i].outermost {
			return t.spans[i].end + 1
		}
	}
	return 0
}

// canBeFolded reports whether the turn is plain: each begin and end gave a span, and it frees just what it allocates.
func (t *turn) canBeFolded() bool {
	items := 0
	for i := range t.steps {
		if isItem(&t.steps[i].Record) {
			items++
		}
	}
	return !t.irregular && t.blocks == 0 && len(t.spans) > 0 && 2*len(t.spans)+items == len(t.steps)
}

// isRepeatedBy reports whether a record is the step's, in a turn whose ids are higher by shift.
func (s *step) isRepeatedBy(r *journal.Record, shift uint64) bool {
	differs := func(i int) uint64 { return (r.Fields[i] - shift&s.isID[i] - s.Fields[i]) & s.has[i] }
	type rest = [journal.MaxFields - firstFields]uint64
	return differs(0)|differs(1)|differs(2)|differs(3)|uint64(r.Type^s.Type)|uint64(r.Endpoint^s.Endpoint)|uint64(r.Thread^s.Thread) == 0 &&
		(!s.isLong || *(*rest)(r.Fields[firstFields:]) == *(*rest)(s.Fields[firstFields:]))
}

func (s *step) restore(r *journal.Record, time int64, shift uint64) {
	*r = s.Record
	r.Time = time
	for i, mask := range s.isID {
		r.Fields[i] += shift & mask
	}
}
