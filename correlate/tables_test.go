package correlate

import (
	"math/rand/v2"
	"testing"

	"omptel/internal/model"
)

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
