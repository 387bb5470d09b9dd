package source

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// debugInfo is a module's DWARF, in the module or in a file of its own. A nil one knows nothing.
type debugInfo struct {
	*image
	separate bool
	data     *dwarf.Data
	units    []*unit // those used last, the latest first: a stack goes through several

	tailPaths map[operand]map[string][]*Site // by the function that is called, made on first use
}

// unit is the part of a compilation unit that places addresses.
type unit struct {
	mainFile string
	offset   dwarf.Offset
	dir      string
	files    []*dwarf.LineFile
	rows     []row
	scopes   []scope // outer before inner

	instances     []instance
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
	ranges [][2]uint64
	entry  *dwarf.Entry
}

func (s scope) holds(address uint64) bool {
	return slices.ContainsFunc(s.ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
}

func hasDWARF(f *elf.File) bool {
	return f.Section(".debug_info") != nil || f.Section(".zdebug_info") != nil
}

// findDebugInfo looks where gdb does, and accepts only a file made from this build.
func findDebugInfo(m *image, path string) *debugInfo {
	if hasDWARF(m.File) {
		return &debugInfo{image: m}
	}
	const system = "/usr/lib/debug"
	var candidates []string
	id := m.buildID()
	if len(id) > 2 {
		candidates = append(candidates, filepath.Join(system, ".build-id", id[:2], id[2:]+".debug"))
	}
	var link []byte
	if section := m.Section(".gnu_debuglink"); section != nil {
		link, _ = section.Data()
	}
	if name, _, ok := bytes.Cut(link, []byte{0}); ok && len(link) >= 8 {
		dir := filepath.Dir(path)
		for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(system, dir)} {
			candidates = append(candidates, filepath.Join(folder, filepath.Base(string(name))))
		}
	}
	for _, candidate := range candidates {
		file, err := elf.Open(candidate)
		if err != nil {
			continue
		}
		found := &image{File: file}
		if hasDWARF(file) && found.buildID() == id && (id != "" || fileCRC(candidate) == le.Uint32(link[len(link)-4:])) {
			return &debugInfo{image: found, separate: true}
		}
		_ = file.Close()
	}
	return nil
}

func fileCRC(path string) uint32 {
	sum := crc32.NewIEEE()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return sum.Sum32()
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
	for _, s := range slices.Backward(u.scopes) {
		if !s.holds(address) {
			continue
		}
		frame.Function = readable(d.name(s.entry))
		if s.entry.Tag == dwarf.TagSubprogram {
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
		reader := d.data.Reader()
		reader.Seek(offset)
		if entry, _ = reader.Next(); entry == nil {
			break
		}
	}
	return plain
}

// load reads the DWARF on first use, and reports whether there is any.
func (d *debugInfo) load() bool {
	if d != nil && d.data == nil {
		d.data, _ = d.DWARF()
	}
	return d != nil && d.data != nil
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
		reader := d.data.Reader()
		for entry, _ := reader.Next(); entry != nil; entry, _ = reader.Next() {
			if !yield(d.readUnit(entry, reader, true)) {
				return
			}
		}
	}
}

// readUnit takes the entry that the reader gave last, and leaves the reader at the unit's end.
func (d *debugInfo) readUnit(entry *dwarf.Entry, reader *dwarf.Reader, withDeclarations bool) *unit {
	u := &unit{offset: entry.Offset}
	u.dir, _ = entry.Val(dwarf.AttrCompDir).(string)
	u.mainFile, _ = entry.Val(dwarf.AttrName).(string)
	d.readLines(u, entry)
	if entry.Children {
		d.readScopes(u, reader, withDeclarations)
	}
	return u
}

func (d *debugInfo) unitAt(address uint64) *unit {
	if !d.load() {
		return nil
	}
	reader := d.data.Reader()
	entry, err := reader.SeekPC(address)
	if err != nil {
		return nil
	}
	const mostUnits = 16
	var u *unit
	if i := slices.IndexFunc(d.units, func(known *unit) bool { return known.offset == entry.Offset }); i >= 0 {
		u = d.units[i]
		d.units = slices.Delete(d.units, i, i+1)
	} else {
		u = d.readUnit(entry, reader, false)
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

func (d *debugInfo) readScopes(u *unit, reader *dwarf.Reader, withDeclarations bool) {
	for around := []string{""}; len(around) > 0; {
		entry, _ := reader.Next()
		if entry == nil {
			return
		}
		if names := u.noteInstance(entry, around[len(around)-1]); entry.Tag == 0 {
			around = around[:len(around)-1]
		} else if entry.Children {
			around = append(around, names)
		}
		if withDeclarations && entry.Tag == dwarf.TagSubprogram {
			u.noteDeclaration(entry)
		}
		if entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine {
			if ranges, _ := d.data.Ranges(entry); len(ranges) > 0 {
				u.scopes = append(u.scopes, scope{ranges, entry})
			}
		}
	}
}

// inlinedCopy returns the frames of a function, if it was inlined just once in the one that holds an address.
func (d *debugInfo) inlinedCopy(u *unit, function string, address uint64) (frames []Frame) {
	outer := slices.IndexFunc(u.scopes, func(s scope) bool { return s.entry.Tag == dwarf.TagSubprogram && s.holds(address) })
	if outer < 0 {
		return nil
	}
	for _, s := range u.scopes[outer+1:] {
		if s.entry.Tag != dwarf.TagInlinedSubroutine || !u.scopes[outer].holds(s.ranges[0][0]) {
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
