package source

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// debugInfo is a module's DWARF, in the module or in a file of its own. A nil one knows nothing.
type debugInfo struct {
	*image
	separate            bool
	data                *dwarf.Data
	reader              *dwarf.Reader // for entryAt
	info, abbreviations []byte        // those two sections, for skimScopes
	heads               []unitHead
	units               []*unit // those used last, the latest first: a stack goes through several

	tailPaths map[operand]map[string][]*Site // by the function that is called, made on first use
}

// unitHead is what is read of every compilation unit.
type unitHead struct {
	unitHeader
	entry  *dwarf.Entry
	ranges ranges
}

// unit is the part of a compilation unit that places addresses.
type unit struct {
	mainFile string
	offset   dwarf.Offset
	dir      string
	files    []*dwarf.LineFile
	rows     []row
	scopes   []scope // outer before inner

	instances     func() []instance // which reads them on first use
	instanceNames map[string]string // by the function, made on first use
	declared      []declaration     // only from allUnits
}

type row struct {
	from, to uint64
	file     *dwarf.LineFile
	line     int
}

// scope is a function, or one inlined copy of it.
type scope struct {
	offset  dwarf.Offset
	inlined bool
	parent  int // the scope that it was inlined in, or noScope

	entry  *dwarf.Entry // this and the ranges are read on first use, by debugInfo.scope
	ranges ranges
}

const noScope = -1

type ranges [][2]uint64

func (list ranges) hold(address uint64) bool {
	return slices.ContainsFunc(list, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}

func (d *debugInfo) close() {
	if d != nil && d.separate {
		_ = d.Close()
	}
}

// size is how many bytes reading the DWARF takes.
func (d *debugInfo) size() (total uint64) {
	if d == nil {
		return 0
	}
	for _, section := range d.Sections {
		if strings.HasPrefix(section.Name, ".debug_") || strings.HasPrefix(section.Name, ".zdebug_") {
			total += section.Size
		}
	}
	return total
}

func (d *debugInfo) functionName(address uint64) string {
	if d == nil || !d.separate {
		return ""
	}
	return d.image.functionName(address)
}

// frames places an address of a unit, innermost inlined function first.
func (d *debugInfo) frames(u *unit, address uint64) (frames []Frame) {
	var frame Frame
	if i := slices.IndexFunc(u.rows, func(r row) bool { return r.from <= address && address < r.to }); i >= 0 {
		frame = Frame{File: u.name(u.rows[i].file), Line: u.rows[i].line}
	}
	for _, i := range slices.Backward(d.scopesAt(u, address)) {
		s := d.scope(u, i)
		frame.Function = readable(d.name(s.entry))
		if !s.inlined {
			break
		}
		frames = append(frames, frame)
		line, _ := s.entry.Val(dwarf.AttrCallLine).(int64)
		frame = Frame{Line: int(line)}
		if i, ok := s.entry.Val(dwarf.AttrCallFile).(int64); ok && i >= 0 && i < int64(len(u.files)) {
			frame.File = u.name(u.files[i])
		}
	}
	return append(frames, frame)
}

// scopesAt lists the scopes that hold an address, outer before inner. It looks into no others.
func (d *debugInfo) scopesAt(u *unit, address uint64) (holders []int) {
	for i := range u.scopes {
		if parent := u.scopes[i].parent; (parent == noScope || slices.Contains(holders, parent)) && d.scope(u, i).ranges.hold(address) {
			holders = append(holders, i)
		}
	}
	return holders
}

func (d *debugInfo) scope(u *unit, i int) *scope {
	s := &u.scopes[i]
	if s.entry == nil {
		s.entry = d.entryAt(s.offset)
		s.ranges, _ = d.data.Ranges(s.entry)
	}
	return s
}

// entryAt returns an empty entry if it cannot read one.
func (d *debugInfo) entryAt(offset dwarf.Offset) *dwarf.Entry {
	d.reader.Seek(offset)
	if entry, _ := d.reader.Next(); entry != nil {
		return entry
	}
	return &dwarf.Entry{}
}

func (u *unit) name(file *dwarf.LineFile) string {
	if file == nil {
		return ""
	}
	// In DWARF 5, debug/dwarf puts the folder even before a name that is absolute, as the main file's may be.
	if filepath.IsAbs(u.mainFile) && file.Name == filepath.Join(u.dir, u.mainFile) {
		return u.mainFile
	}
	return strings.TrimPrefix(file.Name, u.dir+"/")
}

// name follows a function's entry to its declaration, and prefers the linker's name.
func (d *debugInfo) name(entry *dwarf.Entry) string {
	var plain string
	for range 4 {
		if name, ok := entry.Val(dwarf.AttrLinkageName).(string); ok {
			return name
		}
		if name, ok := entry.Val(dwarf.AttrName).(string); ok {
			plain = name
		}
		offset, ok := entry.Val(dwarf.AttrAbstractOrigin).(dwarf.Offset)
		if !ok {
			if offset, ok = entry.Val(dwarf.AttrSpecification).(dwarf.Offset); !ok {
				break
			}
		}
		entry = d.entryAt(offset)
	}
	return plain
}

// load reads the DWARF on first use, and reports whether there is any. It leaves out the
// sections that place no code, such as those of the variables' locations.
func (d *debugInfo) load() bool {
	if d == nil || d.data != nil {
		return d != nil
	}
	d.info, d.abbreviations = d.section("info"), d.section("abbrev")
	data, err := dwarf.New(d.abbreviations, nil, nil, d.info, d.section("line"), nil, d.section("ranges"), d.section("str"))
	if err != nil {
		return false
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		_ = data.AddSection(".debug_"+name, d.section(name)) // which never fails
	}
	d.data, d.reader = data, data.Reader()
	for _, header := range unitHeaders(d.info) {
		head := unitHead{unitHeader: header, entry: d.entryAt(dwarf.Offset(header.first))}
		head.ranges, _ = data.Ranges(head.entry)
		d.heads = append(d.heads, head)
	}
	return true
}

func (d *debugInfo) section(name string) (data []byte) {
	if section := cmp.Or(d.Section(".debug_"+name), d.Section(".zdebug_"+name)); section != nil {
		data, _ = section.Data()
	}
	return data
}

// mentions reports whether any name has a text in it. That is much cheaper than reading the units.
func (d *debugInfo) mentions(text string) bool {
	if d == nil || d.Section(".debug_str") == nil {
		return false
	}
	names, _ := d.Section(".debug_str").Data()
	return bytes.Contains(names, []byte(text))
}

// allUnits reads each unit in turn, and keeps none.
func (d *debugInfo) allUnits() iter.Seq[*unit] {
	return func(yield func(*unit) bool) {
		if !d.load() {
			return
		}
		for _, head := range d.heads {
			u := d.readUnit(head)
			instances := d.readNames(head, u.noteDeclaration)
			u.instances = func() []instance { return instances }
			if !yield(u) {
				return
			}
		}
	}
}

func (d *debugInfo) readUnit(head unitHead) *unit {
	u := &unit{offset: head.entry.Offset}
	u.dir, _ = head.entry.Val(dwarf.AttrCompDir).(string)
	u.mainFile, _ = head.entry.Val(dwarf.AttrName).(string)
	d.readLines(u, head.entry)
	return u
}

func (d *debugInfo) unitAt(address uint64) *unit {
	if !d.load() {
		return nil
	}
	at := slices.IndexFunc(d.heads, func(head unitHead) bool { return head.ranges.hold(address) })
	if at < 0 {
		return nil
	}
	const mostUnits = 16
	var u *unit
	head := d.heads[at]
	if i := slices.IndexFunc(d.units, func(known *unit) bool { return known.offset == head.entry.Offset }); i >= 0 {
		u = d.units[i]
		d.units = slices.Delete(d.units, i, i+1)
	} else {
		u = d.readUnit(head)
		u.scopes = skimScopes(head.unitHeader, d.info, d.abbreviations)
		u.instances = sync.OnceValue(func() []instance { return d.readNames(head, func(*dwarf.Entry) {}) })
	}
	d.units = slices.Insert(d.units[:min(len(d.units), mostUnits-1)], 0, u)
	return u
}

func (d *debugInfo) readLines(u *unit, entry *dwarf.Entry) {
	lines, _ := d.data.LineReader(entry)
	if lines == nil {
		return
	}
	previous := dwarf.LineEntry{EndSequence: true}
	for next := (dwarf.LineEntry{}); lines.Next(&next) == nil; previous = next {
		if !previous.EndSequence && previous.Address < next.Address {
			u.rows = append(u.rows, row{previous.Address, next.Address, previous.File, previous.Line})
		}
	}
	u.files = lines.Files()
}

// readNames decodes all of a unit's entries, which is slow. It passes on each function, and returns the instances.
func (d *debugInfo) readNames(head unitHead, function func(*dwarf.Entry)) (instances []instance) {
	reader := d.data.Reader()
	reader.Seek(dwarf.Offset(head.first))
	if entry, _ := reader.Next(); entry == nil || !entry.Children {
		return nil
	}
	for around := []string{""}; len(around) > 0; {
		entry, _ := reader.Next()
		if entry == nil {
			break
		}
		in := instanceOf(entry, around[len(around)-1])
		if in.symbol != "" {
			instances = append(instances, in)
		}
		if entry.Tag == 0 {
			around = around[:len(around)-1]
		} else if entry.Children {
			around = append(around, in.names)
		}
		if entry.Tag == dwarf.TagSubprogram {
			function(entry)
		}
	}
	return instances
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
		if len(s.ranges) == 0 || !u.scopes[outer].ranges.hold(s.ranges[0][0]) {
			continue
		}
		if symbol := d.name(s.entry); kernelPattern.MatchString(symbol) || strings.Contains(symbol, ".") || readable(symbol) != function {
			continue
		}
		if frames != nil {
			return nil
		}
		frames = d.frames(u, s.ranges[0][0])
		frames = frames[max(0, slices.IndexFunc(frames, func(f Frame) bool { return f.Function == function })):]
	}
	return frames
}

// outermost is the function that a scope's code is in.
func (u *unit) outermost(i int) int {
	for u.scopes[i].parent != noScope {
		i = u.scopes[i].parent
	}
	return i
}
