// Package journaltest writes journals for tests, from docs/dev/journal.md and
// without the reader's code. Real journals are written only by C.
package journaltest

import (
	"encoding/binary"
	"hash/fnv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
)

// Record is one event.
type Record struct {
	Time     int64
	Thread   uint32
	Type     journal.Type
	Endpoint ompt.Endpoint
	Fields   []uint64
	Text     []byte
}

type chunk struct {
	sequence   uint32
	base, last int64
	payload    []byte
	encoder    encoder
}

// header is a block's header without its own checksum.
func (c *chunk) header(magic string, thread uint32) []byte {
	header := le.AppendUint32(le.AppendUint32([]byte(magic), thread), c.sequence)
	header = le.AppendUint64(le.AppendUint32(header, 1000+thread), uint64(c.base))
	return le.AppendUint32(le.AppendUint32(header, uint32(len(c.payload))), sum(header, c.payload))
}

func (c *chunk) block(magic string, thread uint32) []byte {
	header := c.header(magic, thread)
	return pad(append(pad(le.AppendUint32(header, sum(header))), c.payload...))
}

// Writer builds a journal of sealed chunks.
type Writer struct {
	ChunkSize int
	version   uint32
	data      []byte
	chunks    map[uint32]*chunk
	threads   []uint32
}

var le = binary.LittleEndian

func sum(parts ...[]byte) uint32 {
	h := fnv.New32a()
	for _, part := range parts {
		_, _ = h.Write(part)
	}
	return h.Sum32()
}

func pad(data []byte) []byte { return append(data, make([]byte, -len(data)&7)...) }

// NewestLinear is the newest version of the format that is not a ring.
const NewestLinear = 2

// New begins a journal with these key=value facts.
func New(facts ...string) *Writer { return NewOfVersion(NewestLinear, facts...) }

// NewOfVersion is New for any version up to NewestLinear.
func NewOfVersion(version uint32, facts ...string) *Writer {
	text := []byte(strings.Join(facts, "\x00") + "\x00")
	data := le.AppendUint32([]byte("\x89OMPTEL\n"), version)
	data = le.AppendUint32(le.AppendUint32(data, uint32(len(text))), sum(text))
	data = append(append(data, make([]byte, 36)...), text...)
	return &Writer{ChunkSize: 32 << 10, version: version, data: pad(data), chunks: map[uint32]*chunk{}}
}

// Add appends a record to its thread.
func (w *Writer) Add(r Record) {
	c := w.chunks[r.Thread]
	if c == nil {
		c = &chunk{}
		w.chunks[r.Thread] = c
		w.threads = append(w.threads, r.Thread)
	}
	if len(c.payload) == 0 {
		c.base, c.last = r.Time, r.Time
		c.encoder = newEncoder(w.version)
	}
	c.payload = c.encoder.append(c.payload, r, uint64(r.Time-c.last))
	c.last = r.Time
	if len(c.payload) >= w.ChunkSize {
		w.seal(r.Thread)
	}
}

// AddPayload appends a chunk of any bytes, as a thread's only one.
func (w *Writer) AddPayload(thread uint32, payload []byte) {
	w.data = append(w.data, (&chunk{payload: payload}).block("OTck", thread)...)
}

func (w *Writer) seal(thread uint32) {
	c := w.chunks[thread]
	if len(c.payload) == 0 {
		return
	}
	w.data = append(w.data, c.block("OTck", thread)...)
	*c = chunk{sequence: c.sequence + 1}
}

// Bytes seals all threads and returns the file.
func (w *Writer) Bytes() []byte {
	for _, thread := range w.threads {
		w.seal(thread)
	}
	le.PutUint64(w.data[24:], uint64(len(w.data))*65521)
	return w.data
}

// Save writes a journal into a temporary folder.
func Save(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test"+journal.Extension)
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}
