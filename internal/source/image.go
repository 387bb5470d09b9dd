package source

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"slices"
	"sort"
)

// le is the byte order of every machine that omptel runs on.
var le = binary.LittleEndian

// image reads an ELF file as the loader would lay it out. It is a machine.Image.
type image struct {
	*elf.File

	// Each of these tables is nil until its first use.
	relocations      []relocation // by address
	functionStarts   []uint64
	symbols          []elf.Symbol
	functions        rangeIndex        // of those symbols
	entryNames       map[uint64]string // see offloadEntries
	hasFortranKernel map[string]bool   // see isFortranProcedure
	pushesLocations  *bool             // see hasIntelsPragmas
}

// relocation is a pointer that the loader writes.
type relocation struct {
	address, value uint64
	symbol         string
}

// Read returns up to n bytes at an address.
func (m *image) Read(address uint64, n int) []byte {
	for _, segment := range m.Progs {
		at := address - segment.Vaddr
		if segment.Type == elf.PT_LOAD && at < segment.Filesz {
			data := make([]byte, min(uint64(n), segment.Filesz-at))
			n, _ = segment.ReadAt(data, int64(at))
			return data[:n]
		}
	}
	return nil
}

// embedded opens the ELF file that begins at an address, as a device's image does.
func (m *image) embedded(address uint64) (*image, error) {
	for _, segment := range m.Progs {
		if at := address - segment.Vaddr; segment.Type == elf.PT_LOAD && at < segment.Filesz {
			file, err := elf.NewFile(io.NewSectionReader(segment, int64(at), int64(segment.Filesz-at)))
			return &image{File: file}, err
		}
	}
	return nil, errors.New("it lacks the device's image")
}

// stringAt returns the C string at an address, or "" if it is too long.
func (m *image) stringAt(address uint64) string {
	const usual, longest = 256, 16 << 10
	for _, n := range [2]int{usual, longest} {
		if s, _, ended := bytes.Cut(m.Read(address, n), []byte{0}); ended {
			return string(s)
		}
	}
	return ""
}

// sectionData returns nothing for a section that is missing or cannot be read.
func (m *image) sectionData(name string) []byte {
	section := m.Section(name)
	if section == nil {
		return nil
	}
	data, _ := section.Data()
	return data
}

// Pointer returns the value that the loader leaves at an address, and the symbol that its relocation names.
func (m *image) Pointer(address uint64) (value uint64, symbol string) {
	if m.relocations == nil {
		m.relocations = m.readRelocations()
	}
	i, found := slices.BinarySearchFunc(m.relocations, address, func(r relocation, address uint64) int {
		return cmp.Compare(r.address, address)
	})
	if found {
		return m.relocations[i].value, m.relocations[i].symbol
	}
	if data := m.Read(address, 8); len(data) == 8 {
		return le.Uint64(data), ""
	}
	return 0, ""
}

func (m *image) readRelocations() []relocation {
	const entrySize, infoAt, addendAt = 24, 8, 16 // of a relocation with an addend
	list := []relocation{}
	symbols, _ := m.DynamicSymbols()
	for _, section := range m.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		data, _ := section.Data()
		for ; len(data) >= entrySize; data = data[entrySize:] {
			r := relocation{address: le.Uint64(data), value: le.Uint64(data[addendAt:])}
			// debug/elf leaves out symbol 0, which stands for none.
			if i := int(elf.R_SYM64(le.Uint64(data[infoAt:]))) - 1; i >= 0 && i < len(symbols) {
				r.value += symbols[i].Value
				r.symbol = symbols[i].Name
			}
			list = append(list, r)
		}
	}
	slices.SortFunc(list, func(a, b relocation) int { return cmp.Compare(a.address, b.address) })
	return list
}

// buildID returns the GNU build id in hexadecimal, or "" if the file has none.
func (m *image) buildID() string {
	const headerSize, owner, buildIDType = 12, "GNU\x00", 3
	padded := func(size uint64) uint64 { return (size + 3) &^ 3 }
	for _, section := range m.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		// A note has the sizes of its owner's name and of its body, its type, and then the name and the body.
		for notes, _ := section.Data(); len(notes) >= headerSize+len(owner); {
			body := headerSize + padded(uint64(le.Uint32(notes)))
			size := uint64(le.Uint32(notes[4:]))
			if body+size > uint64(len(notes)) {
				break
			}
			if le.Uint32(notes[8:]) == buildIDType && bytes.HasPrefix(notes[headerSize:], []byte(owner)) {
				return hex.EncodeToString(notes[body : body+size])
			}
			notes = notes[min(body+padded(size), uint64(len(notes))):]
		}
	}
	return ""
}

// FunctionBounds finds the function around an address in the unwind index, which survives strip.
func (m *image) FunctionBounds(address uint64) (start, end uint64, found bool) {
	if m.functionStarts == nil {
		m.functionStarts = m.readUnwindIndex()
	}
	starts := m.functionStarts
	next := sort.Search(len(starts), func(i int) bool { return starts[i] > address })
	if next == 0 {
		return 0, 0, false
	}
	if next < len(starts) {
		return starts[next-1], starts[next], true
	}
	_, end, found = m.CodeBounds(address)
	return starts[next-1], end, found
}

// CodeBounds finds the executable section around an address.
func (m *image) CodeBounds(address uint64) (start, end uint64, found bool) {
	for _, section := range m.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 && address-section.Addr < section.Size {
			return section.Addr, section.Addr + section.Size, true
		}
	}
	return 0, 0, false
}

// readUnwindIndex lists the functions' addresses in .eh_frame_hdr, which has them in order.
func (m *image) readUnwindIndex() []uint64 {
	// Version 1, with the encodings that every linker writes: 32-bit offsets from the header.
	const usualHead, headerSize, entrySize = "\x01\x1b\x03\x3b", 12, 8
	starts := []uint64{}
	for _, segment := range m.Progs {
		if segment.Type != elf.PT_GNU_EH_FRAME {
			continue
		}
		data, _ := io.ReadAll(segment.Open())
		if !bytes.HasPrefix(data, []byte(usualHead)) {
			continue
		}
		for at := headerSize; at+entrySize <= len(data); at += entrySize {
			starts = append(starts, segment.Vaddr+uint64(int32(le.Uint32(data[at:]))))
		}
	}
	return starts
}

// sizedSymbols lists the functions and variables that the file defines.
func (m *image) sizedSymbols() []elf.Symbol {
	if m.symbols != nil {
		return m.symbols
	}
	all, _ := m.Symbols()
	if len(all) == 0 {
		all, _ = m.DynamicSymbols()
	}
	m.symbols = slices.DeleteFunc(all, func(s elf.Symbol) bool { return s.Size == 0 || s.Section == elf.SHN_UNDEF })
	if m.symbols == nil {
		m.symbols = []elf.Symbol{}
	}
	return m.symbols
}

// functionAt returns the first symbol of the function that holds an address. It is zero if there is none.
func (m *image) functionAt(address uint64) elf.Symbol {
	if m.functions == nil {
		var list []indexedRange
		for i, s := range m.sizedSymbols() {
			if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
				list = append(list, indexedRange{from: s.Value, to: s.Value + s.Size, item: i})
			}
		}
		m.functions = newRangeIndex(list)
	}
	if found := m.functions.holders(address); found != nil {
		return m.symbols[found[0]]
	}
	return elf.Symbol{}
}
