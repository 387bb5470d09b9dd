package emitter

import (
	"slices"
	"testing"
)

func TestLongRunSendsSegmentsLiveAtGrowingIntervals(t *testing.T) {
	b, sent := budget{limit: 24, gap: 1}, []int(nil)
	send := func(s *segment) { sent = append(sent, s.number) }
	for number := 1; number <= 50000; number++ {
		b.offer(&segment{number: number, selected: 1}, send)
	}
	if want := []int{1, 2, 3, 4, 5, 6, 7, 15, 79, 591, 4687, 37455}; !slices.Equal(sent, want) {
		t.Errorf("sent %v during the run, not %v", sent, want)
	}
	b.release(send)
	if len(sent) != b.limit || sent[b.limit-1] != 50000 {
		t.Errorf("sent %v in all", sent)
	}
}
