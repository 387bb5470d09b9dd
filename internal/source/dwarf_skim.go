package source

import (
	"bytes"
	"debug/dwarf"
	"encoding/binary"
)

// debug/dwarf can pass over an entry only by decoding all its attributes, and C++ has tens of thousands
// in a unit. This file steps over them by their sizes, to find the few that debug/dwarf is then asked for.

// cursor reads DWARF's numbers. Past the end it reads zeros.
type cursor struct {
	data []byte
	at   uint64
}

func (c *cursor) more() bool { return c.at < uint64(len(c.data)) }

func (c *cursor) rest() []byte { return c.data[min(c.at, uint64(len(c.data))):] }

func (c *cursor) skip(n uint64) { c.at += min(n, uint64(len(c.rest()))) }

// fixed reads a number of up to 8 bytes.
func (c *cursor) fixed(size uint64) uint64 {
	var value [8]byte
	copy(value[:size], c.rest())
	c.skip(size)
	return le.Uint64(value[:])
}

// varint reads an unsigned LEB128 number. It also serves to step over a signed one.
func (c *cursor) varint() uint64 {
	value, _ := binary.Uvarint(c.rest())
	for c.more() {
		c.at++
		if c.data[c.at-1] < 0x80 {
			break
		}
	}
	return value
}

// unitHeader says where a unit's entries lie in .debug_info, and how they are encoded.
type unitHeader struct {
	first, end              uint64 // the first entry's offset, and that after the last entry
	abbreviations           uint64 // the table's place in .debug_abbrev
	version                 uint64
	addressSize, offsetSize uint64
}

// unitHeaders lists the units that have entries.
func unitHeaders(info []byte) (headers []unitHeader) {
	for c := (cursor{data: info}); c.more(); {
		h := readUnitHeader(&c)
		if h.first < h.end {
			headers = append(headers, h)
		}
		c.at = h.end
	}
	return headers
}

func readUnitHeader(c *cursor) unitHeader {
	const dwarf64, idSize = 0xffffffff, 8
	const typeUnit, skeletonUnit, splitUnit, splitTypeUnit = 2, 4, 5, 6
	h := unitHeader{offsetSize: 4}
	length := c.fixed(4)
	if length == dwarf64 {
		h.offsetSize = 8
		length = c.fixed(8)
	}
	h.end = c.at + min(length, uint64(len(c.rest())))
	h.version = c.fixed(2)
	if h.version < 5 {
		h.abbreviations = c.fixed(h.offsetSize)
		h.addressSize = c.fixed(1)
	} else {
		kind := c.fixed(1)
		h.addressSize = c.fixed(1)
		h.abbreviations = c.fixed(h.offsetSize)
		switch kind {
		case skeletonUnit, splitUnit:
			c.skip(idSize)
		case typeUnit, splitTypeUnit:
			c.skip(idSize + h.offsetSize)
		}
	}
	h.first = c.at
	return h
}

// abbreviation is the layout that some entries share.
type abbreviation struct {
	tag         dwarf.Tag
	hasChildren bool
	hasCode     bool     // it has an attribute with addresses
	forms       []uint64 // how each attribute is encoded
}

func readAbbreviations(c cursor) map[uint64]*abbreviation {
	table := map[uint64]*abbreviation{}
	for code := c.varint(); code != 0; code = c.varint() {
		a := &abbreviation{tag: dwarf.Tag(c.varint())}
		a.hasChildren = c.fixed(1) != 0
		for {
			attribute := dwarf.Attr(c.varint())
			form := c.varint()
			if attribute == 0 && form == 0 {
				break
			}
			if form == formImplicitConst {
				c.varint()
			}
			a.forms = append(a.forms, form)
			a.hasCode = a.hasCode || attribute == dwarf.AttrHighpc || attribute == dwarf.AttrRanges
		}
		table[code] = a
	}
	return table
}

const formImplicitConst = 0x21 // its value is in the abbreviation

// skipValue steps over an attribute, and reports whether its form is known. DWARF 5 lists the forms in section 7.5.6.
func (h *unitHeader) skipValue(c *cursor, form uint64) bool {
	if form == 0x16 { // indirect
		form = c.varint()
	}
	switch form {
	case 0x19, formImplicitConst: // flag_present
	case 0x0b, 0x0c, 0x11, 0x25, 0x29: // data1, flag, ref1, strx1, addrx1
		c.skip(1)
	case 0x05, 0x12, 0x26, 0x2a: // data2, ref2, strx2, addrx2
		c.skip(2)
	case 0x27, 0x2b: // strx3, addrx3
		c.skip(3)
	case 0x06, 0x13, 0x1c, 0x28, 0x2c: // data4, ref4, ref_sup4, strx4, addrx4
		c.skip(4)
	case 0x07, 0x14, 0x20, 0x24: // data8, ref8, ref_sig8, ref_sup8
		c.skip(8)
	case 0x1e: // data16
		c.skip(16)
	case 0x01: // addr
		c.skip(h.addressSize)
	case 0x10: // ref_addr
		if h.version == 2 {
			c.skip(h.addressSize)
		} else {
			c.skip(h.offsetSize)
		}
	case 0x0e, 0x17, 0x1d, 0x1f, 0x1f20, 0x1f21: // strp, sec_offset, strp_sup, line_strp, ref_alt, strp_alt
		c.skip(h.offsetSize)
	case 0x0d, 0x0f, 0x15, 0x1a, 0x1b, 0x22, 0x23: // sdata, udata, ref_udata, strx, addrx, loclistx, rnglistx
		c.varint()
	case 0x08: // string
		text, _, _ := bytes.Cut(c.rest(), []byte{0})
		c.skip(uint64(len(text)) + 1)
	case 0x0a: // block1
		c.skip(c.fixed(1))
	case 0x03: // block2
		c.skip(c.fixed(2))
	case 0x04: // block4
		c.skip(c.fixed(4))
	case 0x09, 0x18: // block, exprloc
		c.skip(c.varint())
	default:
		return false
	}
	return true
}

// skimScopes lists a unit's functions and inlined copies that have code, outer before inner.
func skimScopes(h unitHeader, info, abbreviations []byte) (scopes []scope) {
	table := readAbbreviations(cursor{abbreviations, h.abbreviations})
	around := []int{noScope} // for each entry that is open, the innermost scope
	for c := (cursor{info[:h.end], h.first}); c.more() && len(around) > 0; {
		offset := dwarf.Offset(c.at)
		code := c.varint()
		if code == 0 {
			around = around[:len(around)-1]
			continue
		}
		a := table[code]
		if a == nil {
			break
		}
		for _, form := range a.forms {
			if !h.skipValue(&c, form) {
				return scopes
			}
		}
		inner := around[len(around)-1]
		if a.tag == dwarf.TagSubprogram { // its code is not in that of a function that it is declared in
			inner = noScope
		}
		inlined := a.tag == dwarf.TagInlinedSubroutine
		if a.hasCode && (a.tag == dwarf.TagSubprogram || inlined) {
			scopes = append(scopes, scope{offset: offset, inlined: inlined, parent: inner})
			inner = len(scopes) - 1
		}
		if a.hasChildren {
			around = append(around, inner)
		}
	}
	return scopes
}
