package timeline

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"

	"omptel/internal/model"
)

// The columns, which timeline_data.js reads in this order. Most hold the
// difference from a good guess, so that their numbers are small or alike.
const (
	placeColumn  = iota
	gapColumn    // since the end of the track's row before
	lengthColumn // end less start
	labelColumn
	scopeColumn
	bytesColumn
	levelColumn // less the level that the row's bytes lead to; only rows with a memory track have it
	countColumn // less 1
	idleColumn  // the length less the busy time; only rows of several spans have it
	columnCount
)

// column holds signed varints. Their first bytes are kept apart from the
// others, which are distributed differently, so that both compress better.
type column struct{ first, rest []byte }

func (c *column) add(value int64) {
	var buffer [binary.MaxVarintLen64]byte
	n := binary.PutVarint(buffer[:], value)
	c.first = append(c.first, buffer[0])
	c.rest = append(c.rest, buffer[1:n]...)
}

// take removes the first value.
func (c *column) take() int64 {
	zigzag := uint64(c.first[0])
	c.first = c.first[1:]
	if zigzag >= 0x80 {
		high, n := binary.Uvarint(c.rest)
		zigzag = zigzag&0x7f | high<<7
		c.rest = c.rest[n:]
	}
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// columns holds rows in about a dozen bytes each.
type columns struct {
	all          [columnCount]column
	rows         int
	ends, levels []int64 // the last of each track
}

// clock is the track that a row's time is counted on.
func (p place) clock() int {
	if p.Track == noTrack {
		return int(p.Memory)
	}
	return int(p.Track)
}

func (c *columns) add(at place, r row, sign int64) {
	end := model.Entry(&c.ends, at.clock())
	c.all[placeColumn].add(int64(r.place))
	c.all[gapColumn].add(r.start - *end)
	c.all[lengthColumn].add(r.end - r.start)
	c.all[labelColumn].add(int64(r.label))
	c.all[scopeColumn].add(int64(r.scope))
	c.all[bytesColumn].add(r.bytes)
	if at.Memory != noTrack {
		level := model.Entry(&c.levels, int(at.Memory))
		c.all[levelColumn].add(r.level - *level - sign*r.bytes)
		*level = r.level
	}
	c.all[countColumn].add(r.count - 1)
	if r.count > 1 {
		c.all[idleColumn].add(r.end - r.start - r.busy)
	}
	*end = r.end
	c.rows++
}

// coarsen divides all times by ten. No row may have several spans.
func (c *columns) coarsen(places []place) {
	var gaps, lengths column
	old := c.all
	ends := make([]int64, len(c.ends))
	for range c.rows {
		end := &ends[places[old[placeColumn].take()].clock()]
		start := *end + old[gapColumn].take()
		gaps.add(start/10 - *end/10)
		*end = start + old[lengthColumn].take()
		lengths.add(*end/10 - start/10)
	}
	c.all[gapColumn], c.all[lengthColumn] = gaps, lengths
}

// tables are what the numbers in the columns stand for.
type tables struct {
	Tracks  []track  `json:"tracks"`
	Places  []place  `json:"places"`
	Labels  []label  `json:"labels"`
	Scopes  []string `json:"scopes"`
	InScope []int    `json:"inScope"` // how many spans each has
}

// deflate compresses a sequence of parts, each after its length in four bytes:
// the tables as JSON, and then the first and the other bytes of each column.
func (c *columns) deflate(t tables) []byte {
	// None of these calls can fail: the tables are plain data, and the writer is a buffer.
	head, _ := json.Marshal(t)
	parts := [][]byte{head}
	for _, column := range c.all {
		parts = append(parts, column.first, column.rest)
	}
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.DefaultCompression)
	for _, part := range parts {
		_, _ = w.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(part))))
		_, _ = w.Write(part)
		_ = w.Flush() // the next part gets a code of its own
	}
	_ = w.Close()
	return out.Bytes()
}
