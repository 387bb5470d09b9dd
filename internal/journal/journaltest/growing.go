package journaltest

import (
	"math"
	"os"
	"strings"
	"testing"
)

// Where the parts of a slot's payload lie, after its busy word.
const (
	slotHeader  = 8
	slotRecords = slotHeader + 40
	slotSize    = slotRecords + 32<<10
)

// Growing is the journal of a process that is still running. Each of the
// recorder's steps is a method, so that a test can read between any two.
type Growing struct {
	Path string

	t      testing.TB
	file   *os.File
	writer *Writer // only encodes: it never seals a chunk
	end    int64
	slots  map[uint32]int64 // where each thread's busy word is
}

// NewGrowing begins a journal in a temporary folder, with the process's slot.
func NewGrowing(t testing.TB, facts ...string) *Growing {
	t.Helper()
	g := &Growing{t: t, writer: New(facts...), slots: map[uint32]int64{}}
	g.writer.ChunkSize = math.MaxInt
	data := g.writer.Bytes()
	g.Path = Save(t, data)
	g.end = int64(len(data))
	file, err := os.OpenFile(g.Path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	g.file = file
	t.Cleanup(func() { _ = g.file.Close() })
	g.slot(0)
	return g
}

// Add commits records, one a line in the form of ParseRecord, to their threads' slots.
func (g *Growing) Add(text string) {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		r := ParseRecord(g.t, line)
		g.writer.Add(r)
		c, slot := g.writer.chunks[r.Thread], g.slot(r.Thread)
		if slotRecords+len(c.payload) > slotSize {
			g.t.Fatalf("the slot of thread %d is full: call Append and Empty sooner", r.Thread)
		}
		g.write(slot+slotRecords, c.payload)
		g.write(slot+slotHeader, c.header("OTck", r.Thread))
	}
}

// Busy says that a thread is making a record that cannot precede a time, or with 0 that it is not.
func (g *Growing) Busy(thread uint32, time int64) {
	g.write(g.slot(thread), le.AppendUint64(nil, uint64(time)))
}

// Append copies a thread's records to the end of the file as a chunk. They stay in the slot until Empty.
func (g *Growing) Append(thread uint32) { g.appendBlock(g.writer.chunks[thread].block("OTck", thread)) }

// Empty begins a thread's next chunk.
func (g *Growing) Empty(thread uint32) {
	c := g.writer.chunks[thread]
	*c = chunk{sequence: c.sequence + 1}
	g.write(g.slot(thread)+slotHeader, emptyHeader())
}

// Damage changes the first byte of the records in a slot. The thread's next record mends it.
func (g *Growing) Damage(thread uint32) {
	g.write(g.slot(thread)+slotRecords, []byte{^g.writer.chunks[thread].payload[0]})
}

// emptyHeader has the length 0, and the checksum of nothing.
func emptyHeader() []byte { return le.AppendUint32(append([]byte("OTck"), make([]byte, 24)...), sum()) }

func (g *Growing) slot(thread uint32) int64 {
	if g.slots[thread] == 0 {
		slot := chunk{payload: make([]byte, slotSize)}
		copy(slot.payload[slotHeader:], emptyHeader())
		g.appendBlock(slot.block("OTsl", thread))
		g.slots[thread] = g.end - slotSize
	}
	return g.slots[thread]
}

func (g *Growing) appendBlock(block []byte) {
	g.write(g.end, block)
	g.end += int64(len(block))
	g.write(24, le.AppendUint64(nil, uint64(g.end)*65521))
}

func (g *Growing) write(offset int64, data []byte) {
	if _, err := g.file.WriteAt(data, offset); err != nil {
		g.t.Fatal(err)
	}
}
