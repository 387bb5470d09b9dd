package totals

import (
	"omptel/internal/model"
	"omptel/internal/model/idmap"
)

// maxCallers bounds memory, as under recursion. A key's further stacks share one row.
const maxCallers = 1 << 15

// CallerRow is the totals of a key, as one stack has reached it.
type CallerRow struct {
	Row
	Stack *model.Stack
}

type caller struct {
	key   *model.Key
	stack *model.Stack
}

// Callers is one process's rows by key and stack. The zero value is empty.
type Callers struct {
	Rows     []*CallerRow // in the order of their first span
	Overflow bool         // some rows have lost their stack

	byCaller map[caller]*CallerRow
	recent   idmap.Map[*CallerRow] // by a mix of the two; it spares most look-ups
}

// Add takes any span.
func (c *Callers) Add(s *model.Span) {
	if !s.Counts() {
		return
	}
	stack := s.CallStack()
	mix := idmap.Mix(stack.Number(), uint64(s.Key.Index))
	row, _ := c.recent.Get(mix)
	if row == nil || row.Key != s.Key || row.Stack != stack {
		if c.recent.Len() >= maxCallers {
			c.recent.Clear()
		}
		row = c.row(caller{s.Key, stack})
		c.recent.Put(mix, row)
	}
	row.count(s)
}

func (c *Callers) row(by caller) *CallerRow {
	if c.byCaller[by] == nil && len(c.Rows) >= maxCallers && by.stack != nil {
		by.stack = nil
		c.Overflow = true
	}
	if c.byCaller[by] == nil {
		if c.byCaller == nil {
			c.byCaller = map[caller]*CallerRow{}
		}
		c.byCaller[by] = &CallerRow{Row{Key: by.key}, by.stack}
		c.Rows = append(c.Rows, c.byCaller[by])
	}
	return c.byCaller[by]
}
