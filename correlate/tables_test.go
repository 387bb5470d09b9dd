package correlate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"omptel/internal/model"
)

func TestIDMapEqualsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got idMap[int]
	want := map[uint64]int{}
	for step := range 200_000 {
		id := random.Uint64N(4)<<40 | random.Uint64N(500)
		wantValue, wantOK := want[id]
		if value, ok := got.get(id); value != wantValue || ok != wantOK || got.count != len(want) {
			t.Fatalf("step %d: id %#x gives %d, %v among %d; want %d, %v among %d", step, id, value, ok, got.count, wantValue, wantOK, len(want))
		}
		if random.IntN(2) == 0 {
			got.put(id, step)
			want[id] = step
		} else {
			got.remove(id)
			delete(want, id)
		}
	}
	if n := len(slices.Collect(got.values())); n != len(want) {
		t.Errorf("got %d values, want %d", n, len(want))
	}
}

// Blocks of 8 bytes lie 16 apart. The index grows to many pages and shrinks to none, by turns.
func TestBlockIndexEqualsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var got blockIndex
	want := map[side]*block{}
	for step := range 120_000 {
		at := side{random.Int32N(2), 16 * random.Uint64N(600)}
		if got.get(at) != want[at] || got.holder(side{at.device, at.address + 7}) != want[at] ||
			got.holder(side{at.device, at.address + 8}) != nil || got.count != len(want) {
			t.Fatalf("step %d: the index is wrong at %v", step, at)
		}
		if growing := step/20_000%2 == 0; growing && random.IntN(4) > 0 {
			want[at] = &block{Block: model.Block{Bytes: 8}}
			got.put(at, want[at])
		} else if got.take(at) != want[at] {
			t.Fatalf("step %d: took the wrong block at %v", step, at)
		} else {
			delete(want, at)
		}
	}
}
