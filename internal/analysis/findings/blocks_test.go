package findings

import (
	"testing"

	"omptel/internal/model"
	"omptel/internal/source"
)

func TestNotesAreKeptOnlyOnLiveBlocks(t *testing.T) {
	d := New(model.Filter{})
	key := &model.Key{Site: new(source.Site), Kind: model.Alloc}
	mapping := &model.Mapping{Site: key.Site}
	var lastID uint64
	alloc := func(replaces *model.Block) *model.Block {
		lastID++
		b := &model.Block{ID: lastID, Key: key, OwnKey: key, Mapping: mapping, OwnMapping: mapping}
		d.Add(&model.Span{ID: lastID, Kind: model.Alloc, Key: key, Block: b, Detail: &model.Detail{Replaces: replaces}}, true)
		return b
	}
	free := func(b *model.Block, flags model.Flags) {
		d.Add(&model.Span{Kind: model.Free, Key: key, Block: b, Flags: flags, Detail: new(model.Detail)}, true)
	}
	free(alloc(nil), 0)
	free(alloc(nil), model.Unfinished)
	live := alloc(alloc(nil))
	if d.blocks.Len() != 1 || d.find(live) == nil {
		t.Errorf("there are notes on %d blocks, and those on the live one are %v", d.blocks.Len(), d.find(live))
	}
}
