package source

import (
	"debug/dwarf"
	"path"
	"slices"
	"strings"
)

// unit is the part of a compilation unit that places addresses.
type unit struct {
	offset   dwarf.Offset
	dir      string // where the compiler ran
	mainFile string
	files    []*dwarf.LineFile
	rows     []row
	scopes   []scope // outer before inner

	// These are made on first use. The maps go by a scope's parent.
	rowIndex     rangeIndex
	children     map[int][]int
	scopeIndexes map[int]rangeIndex

	instances     func() []instance // reads them on first use
	instanceNames map[string]string // by the function, made on first use
}

// row is a stretch of code that the line table puts on one line.
type row struct {
	from, to uint64
	file     *dwarf.LineFile
	line     int
}

// scope is a function, or one inlined copy of it.
type scope struct {
	offset  dwarf.Offset
	inlined bool
	parent  int // the index of the scope that it was inlined in, or noScope

	// These are read on first use, by debugInfo.scope.
	entry  *dwarf.Entry
	ranges ranges
}

const noScope = -1

// fileName is a file's name without the folder in which the compiler ran.
func (u *unit) fileName(file *dwarf.LineFile) string {
	if file == nil {
		return ""
	}
	// In DWARF 5, debug/dwarf puts the folder even before a name that is absolute, as the main file's may be.
	if path.IsAbs(u.mainFile) && file.Name == path.Join(u.dir, u.mainFile) {
		return u.mainFile
	}
	return strings.TrimPrefix(file.Name, u.dir+"/")
}

// fileOf names the file whose number is an attribute of an entry.
func (u *unit) fileOf(entry *dwarf.Entry, attribute dwarf.Attr) (name string, found bool) {
	i, found := entry.Val(attribute).(int64)
	if !found || i < 0 || i >= int64(len(u.files)) {
		return "", false
	}
	return u.fileName(u.files[i]), true
}

func (u *unit) absolute(file string) string {
	if path.IsAbs(file) {
		return path.Clean(file)
	}
	return path.Join(u.dir, file)
}

func (u *unit) isSameFile(a, b string) bool { return u.absolute(a) == u.absolute(b) }

// outermost is the scope of the function that a scope's code is in.
func (u *unit) outermost(i int) int {
	for u.scopes[i].parent != noScope {
		i = u.scopes[i].parent
	}
	return i
}

func (u *unit) indexedRows() rangeIndex {
	if u.rowIndex == nil {
		list := make([]indexedRange, len(u.rows))
		for i, r := range u.rows {
			list[i] = indexedRange{from: r.from, to: r.to, item: i}
		}
		u.rowIndex = newRangeIndex(list)
	}
	return u.rowIndex
}

// frames places an address of a unit, innermost inlined function first. There is at least one.
func (d *debugInfo) frames(u *unit, address uint64) (frames []Frame) {
	var frame Frame
	if found := u.indexedRows().holders(address); found != nil {
		r := u.rows[found[0]]
		frame = Frame{File: u.fileName(r.file), Line: r.line}
	}
	for _, i := range slices.Backward(d.scopesAt(u, address)) {
		s := d.scope(u, i)
		symbol := d.symbolOf(s.entry)
		frame.Function = readable(symbol)
		if !s.inlined {
			break
		}
		if isDataBody(symbol) {
			continue
		}
		frames = append(frames, frame)
		file, _ := u.fileOf(s.entry, dwarf.AttrCallFile)
		line, _ := s.entry.Val(dwarf.AttrCallLine).(int64)
		frame = Frame{File: file, Line: int(line)}
	}
	return append(frames, frame)
}

// lineNear is for an instruction to which the optimizer has left no line, as when it serves two. It returns the
// line in the same file of the next instruction that has one, which most often uses what this one loads.
func (u *unit) lineNear(address uint64, file string) int {
	const farthest = 64 // bytes
	index := u.indexedRows()
	for i := index.after(address); i < len(index) && index[i].from-address < farthest; i++ {
		if r := u.rows[index[i].item]; r.line > 0 && u.fileName(r.file) == file {
			return r.line
		}
	}
	return 0
}

// scopesAt lists the scopes that hold an address, outer before inner. It looks into no others.
func (d *debugInfo) scopesAt(u *unit, address uint64) (holders []int) {
	holders = d.scopesIn(u, noScope).holders(address)
	for n := 0; n < len(holders); n++ {
		holders = append(holders, d.scopesIn(u, holders[n]).holders(address)...)
	}
	slices.Sort(holders)
	return holders
}

// scopesIn indexes the scopes that have a parent.
func (d *debugInfo) scopesIn(u *unit, parent int) rangeIndex {
	if u.children == nil {
		u.children, u.scopeIndexes = map[int][]int{}, map[int]rangeIndex{}
		for i, s := range u.scopes {
			u.children[s.parent] = append(u.children[s.parent], i)
		}
	}
	if u.scopeIndexes[parent] == nil {
		var list []indexedRange
		for _, i := range u.children[parent] {
			for _, r := range d.scope(u, i).ranges {
				list = append(list, indexedRange{from: r[0], to: r[1], item: i})
			}
		}
		u.scopeIndexes[parent] = newRangeIndex(list)
	}
	return u.scopeIndexes[parent]
}

// scope returns one of a unit's scopes, with its entry and its ranges.
func (d *debugInfo) scope(u *unit, i int) *scope {
	s := &u.scopes[i]
	if s.entry == nil {
		s.entry = d.entryAt(s.offset)
		s.ranges, _ = d.data.Ranges(s.entry)
	}
	return s
}

// symbolOf follows a function's entry to its declaration, and returns the linker's name, or else the plain one.
func (d *debugInfo) symbolOf(entry *dwarf.Entry) string {
	const longestChain = 4 // in damaged DWARF, the references may form a cycle
	var plain string
	for range longestChain {
		if name, found := entry.Val(dwarf.AttrLinkageName).(string); found {
			return name
		}
		if name, found := entry.Val(dwarf.AttrName).(string); found {
			plain = name
		}
		offset, found := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !found {
			offset, found = entry.Val(dwarf.AttrSpecification).(dwarf.Offset)
		}
		if !found {
			break
		}
		entry = d.entryAt(offset)
	}
	return plain
}

// inlinedCopy returns the frames of a function, if it was inlined just once in the one that holds an address.
func (d *debugInfo) inlinedCopy(u *unit, function string, address uint64) (frames []Frame) {
	holders := d.scopesAt(u, address)
	if len(holders) == 0 {
		return nil
	}
	outer := holders[0]
	for i := outer + 1; i < len(u.scopes); i++ {
		if u.outermost(i) != outer {
			continue
		}
		s := d.scope(u, i)
		if len(s.ranges) == 0 {
			continue
		}
		start := s.ranges[0][0]
		if !u.scopes[outer].ranges.hold(start) || !isFunctionItself(d.symbolOf(s.entry), function) {
			continue
		}
		if frames != nil {
			return nil
		}
		// The copy may begin with code that was inlined in it in turn.
		frames = d.frames(u, start)
		own := slices.IndexFunc(frames, func(f Frame) bool { return f.Function == function })
		frames = frames[max(0, own):]
	}
	return frames
}

// isFunctionItself reports whether a symbol is a function's own, and not that of its kernel or its outlined body.
func isFunctionItself(symbol, function string) bool {
	return !kernelPattern.MatchString(symbol) && !strings.Contains(symbol, ".") && readable(symbol) == function
}
