package journal

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"

	"omptel/internal/journal/ompt"
)

// In format 1 a record is a tag, a mask of the fields that differ from the
// previous record of its type, a time, those differences, and perhaps a text.

const (
	tagEndpoint  = 0x03
	tagTypeShift = 2
	tagHasText   = 0x80
)

func intactV1(chunk block, payload []byte) bool {
	return checksum(chunk.identitySum, payload) == chunk.payloadSum
}

type decoderV1 struct {
	thread, tid uint32
	at          int   // where the next record begins
	time        int64 // of the previous record
	previous    [typeCount]Fields
}

func newDecoderV1(chunk block) decoder {
	return &decoderV1{thread: chunk.thread, tid: chunk.tid, time: chunk.firstTime}
}

func (d *decoderV1) decode(payload []byte, records []Record) (n int, malformed bool) {
	for ; n < len(records) && d.at < len(payload); n++ {
		if !d.decodeRecord(payload, &records[n]) {
			d.at = len(payload)
			return n, true
		}
	}
	return n, false
}

func (d *decoderV1) decodeRecord(data []byte, r *Record) (ok bool) {
	tag := data[d.at]
	changed, elapsed, at := twoVarints(data, d.at+1)
	storedType := Type(tag >> tagTypeShift % typeCount)
	fields := &d.previous[storedType]
	for ; changed != 0; changed &= changed - 1 {
		var zigzag uint64
		if uint(at) < uint(len(data)) && data[at] < 0x80 {
			zigzag, at = uint64(data[at]), at+1
		} else {
			zigzag, at = varint(data, at)
		}
		if i := bits.TrailingZeros64(changed); i < MaxFields {
			fields[i] += zigzag>>1 ^ -(zigzag & 1)
		}
	}
	r.Text = nil
	if tag&tagHasText != 0 {
		var length uint64
		if length, at = varint(data, at); at > len(data) || length > uint64(len(data)-at) {
			return false
		}
		r.Text, at = bytes.Clone(data[at:at+int(length)]), at+int(length)
	}
	time := d.time + int64(elapsed)
	if at > len(data) || time < d.time {
		return false
	}
	d.at, d.time = at, time
	r.Time, r.Thread, r.TID = time, d.thread, d.tid
	r.Type, r.Endpoint, r.Fields = cmp.Or(variantOf[storedType], storedType), ompt.Endpoint(tag&tagEndpoint), *fields
	return true
}

// twoVarints is quick where the first has one byte and the second one or two, as nearly always.
func twoVarints(data []byte, at int) (first, second uint64, next int) {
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

// varint returns a position past the end of data if no whole number begins at at.
func varint(data []byte, at int) (value uint64, next int) {
	if at < len(data) {
		if value, n := binary.Uvarint(data[at:]); n > 0 {
			return value, at + n
		}
	}
	return 0, len(data) + 1
}
