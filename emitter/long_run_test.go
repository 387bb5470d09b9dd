package emitter

import (
	"testing"
	"time"

	"omptel/internal/model"
	"omptel/internal/source"
)

// longRun gives an emitter its regions directly, since a journal of so many would be slow to write.
type longRun struct {
	*Emitter
	out    listQueue
	region model.Span
}

func newLongRun(maxSpans int) *longRun {
	key := &model.Key{Site: new(source.Site), Kind: model.Target}
	r := &longRun{region: model.Span{Kind: model.Target, Key: key, Detail: new(model.Detail)}}
	r.Emitter = New(model.NewProcess("", nil), Options{MaxSpans: maxSpans}, &r.out)
	return r
}

// offload adds regions, and then rests for so long that their segment is cut.
func (r *longRun) offload(regions int) {
	s := &r.region
	for range regions {
		s.ID++
		s.Start, s.End = s.End, s.End+1
		r.Add(s)
	}
	s.End += int64(time.Minute)
	r.CaughtUp(s.End)
}

func TestTheSpanLimitBoundsMemory(t *testing.T) {
	const limit = 20000
	r := newLongRun(limit)
	r.offload(segmentSpans) // the overview
	var segments []*segment // the slowest regions may point to any of them
	for i := range 3000 {
		segments = append(segments, r.segment)
		if i%100 == 0 {
			r.offload(segmentSpans)
		} else {
			r.offload(10)
		}
	}
	room := 0
	for _, s := range segments {
		room += cap(s.items)
	}
	if room > 2*r.budget.heldSpans || r.budget.heldSpans < limit/4 {
		t.Errorf("the segments have room for %d spans, and %d are held", room, r.budget.heldSpans)
	}
}
