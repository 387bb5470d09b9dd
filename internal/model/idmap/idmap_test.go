package idmap

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItEqualsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var got Map[int]
	want := map[uint64]int{}
	for step := range 200_000 {
		id := random.Uint64N(4)<<40 | random.Uint64N(500)
		wantValue, wantOK := want[id]
		if value, ok := got.Get(id); value != wantValue || ok != wantOK || got.Len() != len(want) {
			t.Fatalf("step %d: id %#x gives %d, %v among %d; want %d, %v among %d", step, id, value, ok, got.Len(), wantValue, wantOK, len(want))
		}
		if random.IntN(2) == 0 {
			got.Put(id, step)
			want[id] = step
		} else {
			got.Remove(id)
			delete(want, id)
		}
	}
	if n := len(slices.Collect(got.Values())); n != len(want) {
		t.Errorf("got %d values, want %d", n, len(want))
	}
}
