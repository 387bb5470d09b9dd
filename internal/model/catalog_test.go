package model

import (
	"encoding/binary"
	"testing"

	"omptel/internal/source"
)

func testCatalog() *Catalog {
	sites := map[uint32]source.Site{
		2:       {Frame: step.Frame, Offset: 1},
		10:      {Frame: step.Frame, Offset: 3, Outlined: true},
		1 << 31: {Frame: step.Frame, Offset: 2}, // the same line, at another address
		4:       {Frame: source.Frame{File: "a.c", Line: 3, Function: "inlined"}, Callers: []source.Frame{{File: "a.c", Line: 9, Function: "main"}}},
		6:       {Module: "libc.so.6", Offset: 3},
		8:       {Frame: source.Frame{Function: "_start"}},
	}
	return NewCatalog(func(number uint32) *source.Site { return new(sites[number]) })
}

func TestKeys(t *testing.T) {
	c := testCatalog()
	keys := []*Key{c.Key(2, Target, nil), c.Key(2, Update, nil), c.Key(4, Target, nil)}
	for i, siteIndex := range []int{0, 0, 1} {
		if k := keys[i]; k.Index != i || k.SiteIndex != siteIndex {
			t.Errorf("%s has the indexes %d and %d, want %d and %d", k.Name(), k.Index, k.SiteIndex, i, siteIndex)
		}
	}
	if c.Key(1<<31, Target, nil) != keys[0] {
		t.Error("two addresses of one line have two keys")
	}
	inOtherProcess := testCatalog().Key(4, Target, nil).ID()
	if inOtherProcess != keys[2].ID() || inOtherProcess == keys[0].ID() || keys[0].ID() == keys[1].ID() {
		t.Error("ids must be equal just when site and kind are")
	}
}

func TestStacks(t *testing.T) {
	for want, numbers := range map[string][]uint32{
		"":                               {6, 8},
		"inlined a.c:3\nmain a.c:9":      {4, 6, 8},
		"step heat.c:10":                 {10, 2},      // a task's body, and the call that runs it
		"step heat.c:10\nstep heat.c:10": {2, 1 << 31}, // recursion
		"libc.so.6+0x3\nstep heat.c:10":  {6, 2},
	} {
		text, _ := binary.Append(nil, binary.LittleEndian, numbers)
		stack := testCatalog().Stack(text, false)
		if innermost, _ := stack.Innermost(); stack.Trace() != want || innermost != numbers[0] {
			t.Errorf("%v gave %q from site %d, want %q", numbers, stack.Trace(), innermost, want)
		}
	}
}
