package journal

import (
	"bytes"
	"encoding/binary"
	"math"
)

// The headers of the file and of its blocks, which the recorder declares too.

const (
	fileMagic  = "\x89OMPTEL\n"
	chunkMagic = 0x6b63544f // "OTck"
	slotMagic  = 0x6c73544f // "OTsl"

	fileHeaderSize  = 56
	ringHeaderSize  = 80
	blockHeaderSize = 40
	busyWordSize    = 8 // before the chunk in a slot
	maxFacts        = 1 << 20
	maxBlock        = 1 << 20

	checksumSeed = 2166136261
	// counterUnit multiplies each counter, so that damage shows although one atomic add updates it.
	counterUnit = 65521

	flagUnmapped    = 1
	flagExportTried = 2
	flagExported    = 4
	flagExited      = 8
	flagReplaced    = 16
	statusShift     = 8 // of the exit status, which the flags hold with flagExited
)

var le = binary.LittleEndian

type fileHeader struct {
	Magic                          [len(fileMagic)]byte
	Version, FactsLength, FactsSum uint32
	_                              uint32
	End, Lost, Late, Flags         uint64 // counters, which change in place
	Cells, WholeFrom, KeptFrom     uint64 // counters too, which only a ring has
}

// parseFileHeader takes the bytes that are missing as zeros.
func parseFileHeader(data []byte) (header fileHeader) {
	var whole [ringHeaderSize]byte
	copy(whole[:], data)
	_ = binary.Read(bytes.NewReader(whole[:]), le, &header) // it cannot be short
	return header
}

// blockHeader is the bytes before a chunk or a slot.
type blockHeader []byte

func (h blockHeader) magic() uint32      { return le.Uint32(h) }
func (h blockHeader) thread() uint32     { return le.Uint32(h[4:]) }
func (h blockHeader) sequence() uint32   { return le.Uint32(h[8:]) }
func (h blockHeader) tid() uint32        { return le.Uint32(h[12:]) }
func (h blockHeader) firstTime() int64   { return int64(le.Uint64(h[16:]) & math.MaxInt64) }
func (h blockHeader) length() uint32     { return le.Uint32(h[24:]) }
func (h blockHeader) payloadSum() uint32 { return le.Uint32(h[28:]) }
func (h blockHeader) headerSum() uint32  { return le.Uint32(h[32:]) }

// identity is the part that is fixed when a chunk begins. The payload's checksum covers it too.
func (h blockHeader) identity() []byte { return h[:24] }

// summed is the part that the header's own checksum covers.
func (h blockHeader) summed() []byte { return h[:32] }

func (h blockHeader) valid() bool {
	return len(h) >= blockHeaderSize && (h.magic() == chunkMagic || h.magic() == slotMagic) &&
		h.length() <= maxBlock && checksum(checksumSeed, h.summed()) == h.headerSum()
}

// block is a parsed header, and where its payload lies.
type block struct {
	magic, thread, sequence, tid uint32
	firstTime                    int64
	length                       int
	identitySum, payloadSum      uint32
	offset                       int64
	position                     int64  // in a ring
	snapshot                     []byte // a slot's payload, which may change in the file
}

// neverDropped is the position of a block that the recorder does not write over.
const neverDropped = math.MaxInt64

// at parses a header that lies at an offset of the file.
func (h blockHeader) at(offset int64) block {
	return block{
		magic: h.magic(), thread: h.thread(), sequence: h.sequence(), tid: h.tid(), firstTime: h.firstTime(),
		length: int(h.length()), identitySum: checksum(checksumSeed, h.identity()), payloadSum: h.payloadSum(),
		offset: offset + blockHeaderSize, position: neverDropped,
	}
}

// checksum continues a 32-bit FNV-1a. hash/fnv cannot resume from a stored sum.
func checksum(sum uint32, data []byte) uint32 {
	for _, b := range data {
		sum = (sum ^ uint32(b)) * 16777619
	}
	return sum
}

func align(n int64) int64 { return (n + 7) &^ 7 }
