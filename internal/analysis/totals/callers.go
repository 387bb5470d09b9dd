package totals

import "omptel/internal/model"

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
	last     []*CallerRow // by the key's Index; it spares a look-up
}

// Add takes any span.
func (c *Callers) Add(s *model.Span) {
	if !s.Counts() {
		return
	}
	last := model.Entry(&c.last, s.Key.Index)
	if stack := s.CallStack(); *last == nil || (*last).Stack != stack {
		*last = c.row(caller{s.Key, stack})
	}
	(*last).count(s)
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
