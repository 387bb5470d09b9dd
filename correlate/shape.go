package correlate

import (
	"slices"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/model/idmap"
)

// A program runs the same regions again and again, with the same stacks and items. All such
// regions share one shape, so that reading them allocates nothing.

// shape is such a region. What spans point to in it never changes.
type shape struct {
	shapeKey
	listed        []listedItem
	region        model.Region // for its operations
	detail        model.Detail // for the region itself, if it has items
	key           *model.Key   // once a span has needed it
	next          *shape       // that followed it last time
	namesImplicit bool         // its items may have names that the recorder did not know
}

type shapeKey struct {
	stack            *model.Stack
	site             uint32
	kind             model.Kind
	nowait, hasItems bool
}

// listedItem is an item as the journal has it.
type listedItem struct {
	host, bytes uint64
	mapType     model.MapType
	variable    uint32
}

// item adds to the region that the thread has just begun.
func (c *Correlator) item(t *thread, r *journal.ItemFields) {
	const most = 1 << 16
	if t.listing == nil {
		s := t.top()
		if s == nil || !s.Kind.IsRegion() {
			return
		}
		if parts := r.MapperParts(); parts > 0 {
			c.detail(s).MapperParts = parts
			return
		}
		t.listing, t.listed = s, t.listed[:0]
	}
	switch {
	case r.MapperParts() > 0:
		c.detail(t.listing).MapperParts = r.MapperParts()
	case r.MapType() != 0 && len(t.listed) < most:
		t.listed = append(t.listed, listedItem{r.Host(), r.Bytes(), model.MapType(r.MapType()), r.Variable()})
	}
}

// endItems is for a thread whose next record is no item.
func (c *Correlator) endItems(t *thread) {
	s := t.listing
	t.listing = nil
	s.shape = c.shapeOf(s, true, t.listed)
	if s.Detail == &noDetail {
		s.Detail = &s.shape.detail
	} else {
		c.detail(s).Items = s.shape.detail.Items
	}
}

func (c *Correlator) shapeOf(s *pending, hasItems bool, listed []listedItem) *shape {
	key := shapeKey{s.Stack, s.site, s.Kind, s.Has(model.Nowait), hasItems}
	last := c.lastShape
	if next := last.next; next == nil || next.shapeKey != key || !slices.Equal(next.listed, listed) {
		last.next = c.findShape(key, listed)
	}
	c.lastShape = last.next
	return last.next
}

func (c *Correlator) findShape(key shapeKey, listed []listedItem) *shape {
	const most = 1 << 13
	hash := idmap.Mix(key.stack.Number(), uint64(key.site)<<8|uint64(key.kind))
	for i := range listed {
		hash = idmap.Mix(hash, listed[i].host+listed[i].bytes<<32)
	}
	known, _ := c.shapes.Get(hash)
	if known != nil && known.shapeKey == key && slices.Equal(known.listed, listed) {
		return known
	}
	made := &shape{shapeKey: key, listed: slices.Clone(listed), region: model.Region{Nowait: key.nowait, Stack: key.stack}}
	if key.hasItems {
		items := make([]model.Item, len(listed))
		for i, item := range listed {
			name := c.catalog.Variable(item.variable, item.host)
			items[i] = model.Item{Host: item.host, Bytes: item.bytes, Type: item.mapType, Variable: name}
		}
		made.namesImplicit = key.kind == model.Target && len(items) > 0 && c.catalog.NameImplicit(key.site, items)
		made.region.Items, made.detail.Items = items, items
	}
	if c.shapes.Len() >= most {
		for old := range c.shapes.Values() {
			old.next = nil // or one that a span still has would keep all later ones
		}
		c.shapes.Clear()
	}
	c.shapes.Put(hash, made)
	return made
}

// shaped returns a region's shape, with its key.
func (c *Correlator) shaped(region *pending) *shape {
	if region.shape == nil {
		region.shape = c.shapeOf(region, false, nil)
	}
	return c.withKey(region.shape)
}

func (c *Correlator) withKey(s *shape) *shape {
	if s.key == nil {
		s.key = c.catalog.Key(s.site, s.kind, s.stack)
	}
	return s
}
