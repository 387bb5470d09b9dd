package hoist

import (
	"fmt"

	"omptel/internal/source"
)

// Nest names the outermost loop around a stack's Loop in that function. Constructs
// with the same one need one remedy between them, since it may go there.
func Nest(stack []*source.Site, loop *source.Site) string {
	for _, f := range read(stack) {
		if f.site != loop || f.statement == nil {
			continue
		}
		if loops := f.statement.loops(); len(loops) > 0 {
			return fmt.Sprint(loop.Path(), " ", loops[len(loops)-1].first)
		}
	}
	return fmt.Sprint(loop.Identity())
}
