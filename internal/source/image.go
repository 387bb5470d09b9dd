package source

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"io"
	"slices"
	"sort"
)

var le = binary.LittleEndian

// image reads an ELF file as the loader would lay it out. Tables are read on first use.
type image struct {
	*elf.File
	relocations    []relocation
	starts         []uint64 // of functions
	symbols        []elf.Symbol
	offloadEntries map[uint64]string // see entries
	fortran        map[string]bool   // the functions whose kernels flang compiled
	decoded        *function         // the last one, since the next site is often in it too
	decodedAt      uint64
	finalCallees   map[operand]bool // whether a call never returns
}

type relocation struct {
	address, value uint64
	symbol         string
}

// read returns up to n bytes at an address.
func (m *image) read(address uint64, n int) []byte {
	for _, p := range m.Progs {
		if at := address - p.Vaddr; p.Type == elf.PT_LOAD && at < p.Filesz {
			data := make([]byte, min(uint64(n), p.Filesz-at))
			n, _ = p.ReadAt(data, int64(at))
			return data[:n]
		}
	}
	return nil
}

func (m *image) text(address uint64) string {
	const usual, longest = 256, 16 << 10
	for _, n := range [2]int{usual, longest} {
		if s, _, ended := bytes.Cut(m.read(address, n), []byte{0}); ended {
			return string(s)
		}
	}
	return ""
}

// pointer returns the value that the loader leaves at an address, and the symbol it names.
func (m *image) pointer(address uint64) (uint64, string) {
	if m.relocations == nil {
		m.readRelocations()
	}
	i, found := slices.BinarySearchFunc(m.relocations, address, func(r relocation, a uint64) int {
		return cmp.Compare(r.address, a)
	})
	if found {
		return m.relocations[i].value, m.relocations[i].symbol
	}
	if data := m.read(address, 8); len(data) == 8 {
		return le.Uint64(data), ""
	}
	return 0, ""
}

func (m *image) readRelocations() {
	const entrySize = 24
	m.relocations = []relocation{}
	symbols, _ := m.DynamicSymbols()
	for _, section := range m.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 {
			continue
		}
		data, _ := section.Data()
		for entry := range slices.Chunk(data[:len(data)/entrySize*entrySize], entrySize) {
			r := relocation{address: le.Uint64(entry), value: le.Uint64(entry[16:])}
			if i := int(elf.R_SYM64(le.Uint64(entry[8:]))); i > 0 && i <= len(symbols) {
				r.value, r.symbol = r.value+symbols[i-1].Value, symbols[i-1].Name
			}
			m.relocations = append(m.relocations, r)
		}
	}
	slices.SortFunc(m.relocations, func(a, b relocation) int { return cmp.Compare(a.address, b.address) })
}

func (m *image) buildID() string {
	const gnuBuildID = 3
	for _, section := range m.Sections {
		if section.Type != elf.SHT_NOTE {
			continue
		}
		for notes, _ := section.Data(); len(notes) >= 16; {
			body := 12 + (uint64(le.Uint32(notes))+3)&^3
			size := uint64(le.Uint32(notes[4:]))
			if body+size > uint64(len(notes)) {
				break
			}
			if le.Uint32(notes[8:]) == gnuBuildID && string(notes[12:16]) == "GNU\x00" {
				return hex.EncodeToString(notes[body : body+size])
			}
			notes = notes[min(body+(size+3)&^3, uint64(len(notes))):]
		}
	}
	return ""
}

// bounds finds the function around an address in the unwind index, which survives strip.
func (m *image) bounds(address uint64) (start, end uint64, ok bool) {
	if m.starts == nil {
		m.starts = m.readUnwindIndex()
	}
	i := sort.Search(len(m.starts), func(i int) bool { return m.starts[i] > address })
	if i == 0 {
		return 0, 0, false
	}
	if i < len(m.starts) {
		return m.starts[i-1], m.starts[i], true
	}
	for _, section := range m.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 && address-section.Addr < section.Size {
			return m.starts[i-1], section.Addr + section.Size, true
		}
	}
	return 0, 0, false
}

func (m *image) readUnwindIndex() []uint64 {
	// Version 1, with the encodings that every linker writes: 32-bit offsets from the header.
	const usualHead, entrySize = "\x01\x1b\x03\x3b", 8
	starts := []uint64{}
	for _, p := range m.Progs {
		if p.Type != elf.PT_GNU_EH_FRAME {
			continue
		}
		data, _ := io.ReadAll(p.Open())
		if len(data) < 12 || string(data[:4]) != usualHead {
			continue
		}
		for at := 12; at+entrySize <= len(data); at += entrySize {
			starts = append(starts, p.Vaddr+uint64(int32(le.Uint32(data[at:]))))
		}
	}
	return starts
}

// sizedSymbols lists the functions and variables that the file defines.
func (m *image) sizedSymbols() []elf.Symbol {
	if m.symbols == nil {
		all, _ := m.Symbols()
		if len(all) == 0 {
			all, _ = m.DynamicSymbols()
		}
		m.symbols = slices.DeleteFunc(append(all, elf.Symbol{}), func(s elf.Symbol) bool {
			return s.Size == 0 || s.Section == elf.SHN_UNDEF
		})
	}
	return m.symbols
}

// symbol finds the function or variable that holds an address.
func (m *image) symbol(address uint64, kind elf.SymType) (elf.Symbol, bool) {
	for _, s := range m.sizedSymbols() {
		if address-s.Value < s.Size && elf.ST_TYPE(s.Info) == kind {
			return s, true
		}
	}
	return elf.Symbol{}, false
}

func (m *image) functionName(address uint64) string {
	s, _ := m.symbol(address, elf.STT_FUNC)
	return s.Name
}
