package source

import (
	"debug/dwarf"
	"path/filepath"
	"slices"
)

// Code is what the debug information says of all the code that an observed process has had on the host.
type Code struct {
	Files []string // the paths of its sources, with those that only declare
	Rows  []CodeRow
}

// CodeRow is some instructions of one line.
type CodeRow struct {
	Number uint32 // the site number of the first
	Path   string
	Line   int
}

// Code reads the line tables of the modules that are still as they ran. The rows are in the order of their numbers.
func (r *Resolver) Code() (code Code) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readNewRecords()
	for _, numbered := range r.code {
		if id := r.moduleIDs[numbered.module]; id.image == 0 && filepath.IsAbs(id.path) {
			r.modules.addCode(&code, id, numbered)
		}
	}
	slices.Sort(code.Files)
	code.Files = slices.Compact(code.Files)
	slices.SortFunc(code.Rows, func(a, b CodeRow) int { return int(a.Number) - int(b.Number) })
	return code
}

func (m *Modules) addCode(code *Code, id moduleID, numbered numberedCode) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod, err := m.module(id)
	if err != nil {
		return
	}
	_ = withoutPanic(func() { // a line that is not known counts as one that has not run
		if !mod.debug.load() {
			return
		}
		for _, root := range mod.debug.roots {
			code.addUnit(mod.debug.readUnit(root), numbered)
		}
	})
}

func (c *Code) addUnit(u *unit, numbered numberedCode) {
	paths := map[*dwarf.LineFile]string{}
	c.Files = append(c.Files, u.absolute(u.mainFile))
	for _, file := range u.files {
		if file != nil {
			paths[file] = u.absolute(u.fileName(file))
			c.Files = append(c.Files, paths[file])
		}
	}
	for _, row := range u.rows {
		if into := row.from - numbered.offset; into < numbered.bytes && row.line > 0 {
			c.Rows = append(c.Rows, CodeRow{numbered.first + 2*uint32(into), paths[row.file], row.line})
		}
	}
}
