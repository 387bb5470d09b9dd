package journal

import (
	"encoding/binary"
	"math/bits"
)

// stream decodes one thread's chunks in order.
type stream struct {
	thread  uint32
	queue   []block // chunks not yet begun
	chunk   block
	begun   bool // chunk is valid
	inSlot  bool // seen in a slot at the last refresh
	merging bool // in the reader's heap

	payload []byte
	buffer  []byte
	at      int   // of the next record
	time    int64 // of the previous record
	fields  *[types][MaxFields]uint64

	// What comes next, and when.
	next     step
	nextTime int64
	tag      byte
	changed  uint64
	fieldsAt int
}

type step uint8

const (
	stepRecord step = iota
	stepChunk       // a chunk must be loaded, which is put off until its time
)

// add takes a chunk, or a longer copy of one that was seen in its slot.
func (s *stream) add(b block) {
	last := &s.chunk
	if len(s.queue) > 0 {
		last = &s.queue[len(s.queue)-1]
	}
	switch {
	case !s.begun && len(s.queue) == 0, b.sequence > last.sequence:
		s.queue = append(s.queue, b)
	case b.sequence < last.sequence || last.snapshot == nil || b.length < last.length:
		// An old copy: the chunk is sealed, or known further.
	case len(s.queue) == 0:
		s.queue = append(s.queue, b)
	default:
		*last = b
	}
}

// peek finds out what the stream has next. It leaves the fields of the last
// record alone, and reports whether a record is cut short or malformed.
func (s *stream) peek() (more, broken bool) {
	if s.at < len(s.payload) {
		s.tag = s.payload[s.at]
		changed, delta, at := varints(s.payload, s.at+1)
		s.next, s.nextTime, s.changed, s.fieldsAt = stepRecord, s.time+int64(delta), changed, at
		if at <= len(s.payload) && s.nextTime >= s.time {
			return true, false
		}
		s.at, broken = len(s.payload), true
	}
	if len(s.queue) == 0 {
		return false, broken
	}
	s.next, s.nextTime = stepChunk, s.queue[0].base
	return true, broken
}

// begin starts on a chunk, or continues a longer copy of the current one.
func (s *stream) begin(b block, payload []byte) {
	if !s.begun || b.sequence != s.chunk.sequence {
		if s.fields == nil {
			s.fields = new([types][MaxFields]uint64)
		}
		clear(s.fields[:])
		s.at, s.time = 0, b.base
	}
	s.chunk, s.begun, s.payload = b, true, payload
}

// decode reads the record that peek found.
func (s *stream) decode(e *Event) bool {
	kind := s.tag >> 2 & (types - 1)
	fields, data, at := &s.fields[kind], s.payload, s.fieldsAt
	for changed := s.changed; changed != 0; changed &= changed - 1 {
		var delta uint64
		if uint(at) < uint(len(data)) && data[at] < 0x80 {
			delta, at = uint64(data[at]), at+1
		} else {
			delta, at = varint(data, at)
		}
		if i := bits.TrailingZeros64(changed); i < MaxFields {
			fields[i] += delta>>1 ^ -(delta & 1)
		}
	}
	e.Text = nil
	if s.tag&hasText != 0 {
		var length uint64
		if length, at = varint(data, at); at > len(data) || length > uint64(len(data)-at) {
			at = len(data) + 1
		} else {
			e.Text, at = data[at:at+int(length)], at+int(length)
		}
	}
	if at > len(data) {
		s.at = len(data)
		return false
	}
	s.at, s.time = at, s.nextTime
	e.Time, e.Thread, e.TID = s.time, s.thread, s.chunk.tid
	e.Type, e.Endpoint, e.F = Type(kind), Endpoint(s.tag&3), fields
	if e.Type&^3 == DataOp {
		e.Type = DataOp
	}
	return true
}

// varints reads two numbers. Nearly always the first has one byte, and the second one or two.
func varints(data []byte, at int) (first, second uint64, next int) {
	if rest := data[at:]; len(rest) >= 3 && rest[0] < 0x80 {
		if rest[1] < 0x80 {
			return uint64(rest[0]), uint64(rest[1]), at + 2
		}
		if rest[2] < 0x80 {
			return uint64(rest[0]), uint64(rest[1]&0x7f) | uint64(rest[2])<<7, at + 3
		}
	}
	first, next = varint(data, at)
	second, next = varint(data, next)
	return first, second, next
}

// varint returns a position past the end of data if there is no whole number at at.
func varint(data []byte, at int) (uint64, int) {
	if at < len(data) {
		if value, n := binary.Uvarint(data[at:]); n > 0 {
			return value, at + n
		}
	}
	return 0, len(data) + 1
}
