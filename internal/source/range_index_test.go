package source

import (
	"slices"
	"testing"
)

func TestRangesThatOverlapAreAllFound(t *testing.T) {
	index := newRangeIndex([]indexedRange{
		{from: 30, to: 40, item: 0}, {from: 10, to: 50, item: 1}, {from: 12, to: 14, item: 2}, {from: 60, to: 61, item: 0},
	})
	for address, want := range map[uint64][]int{9: nil, 10: {1}, 13: {1, 2}, 14: {1}, 30: {0, 1}, 50: nil, 60: {0}} {
		if got := index.holders(address); !slices.Equal(got, want) {
			t.Errorf("%d is in %v, want %v", address, got, want)
		}
	}
}
