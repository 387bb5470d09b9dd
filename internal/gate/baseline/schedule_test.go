package baseline

import (
	"testing"

	"omptel/internal/model"
)

func TestAThreadThatLeavesABarrierLateStartsNoPhase(t *testing.T) {
	var p phases
	var got []uint32
	for _, o := range []model.Order{
		{Thread: 1}, {Thread: 2},
		{Thread: 1, Barriers: 1}, {Thread: 2, Barriers: 2}, // each after it left the first barrier
		{Thread: 2, Barriers: 4}, {Thread: 1, Barriers: 3}, // the region that began first ends last
		{Thread: 1, Barriers: 5},
	} {
		got = append(got, p.of(o))
	}
	expect(t, []uint32{0, 0, 1, 1, 2, 2, 3}, got)
}

func TestASectionOfAnotherThreadsArrayIsShared(t *testing.T) {
	const inTeam = "task=7"
	for host, want := range map[int][]uint64{0x1008: {16}, 0x1040: nil} {
		b := Build([][]*Analysis{analyse(t, target(100, 1, inTeam, 0x1000, 64)+target(200, 2, inTeam+" site=4", host, 16))}, Options{})
		expect(t, want, b.CopySizes[SectionBytes])
		expect(t, want != nil, b.Sites[1].Scheduled)
	}
}

func TestDependClausesOrderOnlyWhatTheyLink(t *testing.T) {
	first := region{Order: model.Order{Depends: true}, id: 1, nowait: true}
	for _, linked := range []bool{false, true} {
		expect(t, !linked, unordered(first, region{Order: first.Order, id: 2, nowait: true, follows: linked}))
	}
}
