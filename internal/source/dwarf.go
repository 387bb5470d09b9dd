package source

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"iter"
	"slices"
	"strings"
	"sync"
)

// smallDebugInfo is up to how many bytes of DWARF are read whatever the DWARFUse.
const smallDebugInfo = 8 << 20

// debugInfo is a module's DWARF. A nil one knows nothing.
type debugInfo struct {
	*image
	separate bool // the image is a file of its own, and not the module

	// These are set by load.
	data                *dwarf.Data
	reader              *dwarf.Reader // for entryAt
	info, abbreviations []byte        // those two sections, for skimScopes
	roots               []unitRoot

	recent []*unit // those used last, the latest first: a stack goes through several
}

// unitRoot is what is read of every compilation unit: enough to find the one that holds an address.
type unitRoot struct {
	unitHeader
	entry  *dwarf.Entry
	ranges ranges
}

// ranges are stretches of code, each from its first address up to its second.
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

// mentions reports whether any name has a text in it. That is much cheaper than reading the units.
func (d *debugInfo) mentions(text string) bool {
	return d != nil && bytes.Contains(d.sectionData(".debug_str"), []byte(text))
}

// load reads the DWARF on first use, and reports whether there is any. It leaves out the
// sections that place no code, such as those of the variables' locations.
func (d *debugInfo) load() bool {
	if d == nil {
		return false
	}
	if d.data != nil {
		return true
	}
	d.info = d.section("info")
	d.abbreviations = d.section("abbrev")
	lines, names := d.section("line"), d.section("str")
	data, err := dwarf.New(d.abbreviations, nil, nil, d.info, lines, nil, d.section("ranges"), names)
	if err != nil {
		return false
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		_ = data.AddSection(".debug_"+name, d.section(name)) // which never fails
	}
	d.data = data
	d.reader = data.Reader()
	for _, header := range unitHeaders(d.info) {
		root := unitRoot{unitHeader: header, entry: d.entryAt(dwarf.Offset(header.first))}
		root.ranges, _ = data.Ranges(root.entry)
		d.roots = append(d.roots, root)
	}
	return true
}

// section reads one of DWARF's sections, which may have the older name of a compressed one.
func (d *debugInfo) section(name string) []byte {
	if data := d.sectionData(".debug_" + name); data != nil {
		return data
	}
	return d.sectionData(".zdebug_" + name)
}

// entryAt returns an empty entry if it cannot read one.
func (d *debugInfo) entryAt(offset dwarf.Offset) *dwarf.Entry {
	d.reader.Seek(offset)
	if entry, _ := d.reader.Next(); entry != nil {
		return entry
	}
	return &dwarf.Entry{}
}

// unitAt returns the unit that holds an address, or nil.
func (d *debugInfo) unitAt(address uint64) *unit {
	const mostRecent = 16
	if !d.load() {
		return nil
	}
	at := slices.IndexFunc(d.roots, func(root unitRoot) bool { return root.ranges.hold(address) })
	if at < 0 {
		return nil
	}
	root := d.roots[at]
	var u *unit
	if i := slices.IndexFunc(d.recent, func(known *unit) bool { return known.offset == root.entry.Offset }); i >= 0 {
		u = d.recent[i]
		d.recent = slices.Delete(d.recent, i, i+1)
	} else {
		u = d.readUnit(root)
		u.scopes = skimScopes(root.unitHeader, d.info, d.abbreviations)
		u.instances = sync.OnceValue(func() []instance { return d.readNames(root, func(*dwarf.Entry) {}) })
	}
	d.recent = slices.Insert(d.recent[:min(len(d.recent), mostRecent-1)], 0, u)
	return u
}

// declaration is a function that the debug information has, even if it was inlined everywhere.
type declaration struct{ symbol, file string }

// allUnits reads each unit in turn, with the functions that it declares, and keeps none. The units have no scopes.
func (d *debugInfo) allUnits() iter.Seq2[*unit, []declaration] {
	return func(yield func(*unit, []declaration) bool) {
		if !d.load() {
			return
		}
		for _, root := range d.roots {
			u := d.readUnit(root)
			var functions []declaration
			instances := d.readNames(root, func(function *dwarf.Entry) {
				symbol := cmp.Or(stringOf(function, dwarf.AttrLinkageName), stringOf(function, dwarf.AttrName))
				if file, placed := u.fileOf(function, dwarf.AttrDeclFile); placed && symbol != "" {
					functions = append(functions, declaration{symbol, file})
				}
			})
			u.instances = func() []instance { return instances }
			if !yield(u, functions) {
				return
			}
		}
	}
}

// readUnit reads a unit's names and its line table.
func (d *debugInfo) readUnit(root unitRoot) *unit {
	u := &unit{
		offset:   root.entry.Offset,
		dir:      stringOf(root.entry, dwarf.AttrCompDir),
		mainFile: stringOf(root.entry, dwarf.AttrName),
	}
	lines, _ := d.data.LineReader(root.entry)
	if lines == nil {
		return u
	}
	previous := dwarf.LineEntry{EndSequence: true}
	var next dwarf.LineEntry
	for lines.Next(&next) == nil {
		if !previous.EndSequence && previous.Address < next.Address {
			u.rows = append(u.rows, row{previous.Address, next.Address, previous.File, previous.Line})
		}
		previous = next
	}
	u.files = lines.Files()
	return u
}

// readNames decodes all of a unit's entries, which is slow. It visits each function, and returns the instances.
func (d *debugInfo) readNames(root unitRoot, visit func(function *dwarf.Entry)) (instances []instance) {
	reader := d.data.Reader()
	reader.Seek(dwarf.Offset(root.first))
	if entry, _ := reader.Next(); entry == nil || !entry.Children {
		return nil
	}
	// around has, for each entry that is open, the names with lambdas that its children are inside of.
	for around := []string{""}; len(around) > 0; {
		entry, _ := reader.Next()
		if entry == nil {
			break
		}
		in := instanceOf(entry, around[len(around)-1])
		if in.symbol != "" {
			instances = append(instances, in)
		}
		if entry.Tag == 0 { // the end of a list of children
			around = around[:len(around)-1]
		} else if entry.Children {
			around = append(around, in.names)
		}
		if entry.Tag == dwarf.TagSubprogram {
			visit(entry)
		}
	}
	return instances
}

// stringOf returns an entry's attribute, or "" if it has none.
func stringOf(entry *dwarf.Entry, attribute dwarf.Attr) string {
	value, _ := entry.Val(attribute).(string)
	return value
}
