package journal

import (
	"omptel/internal/journal/ompt"
)

// In format 1 a record is a tag, a mask of the fields that differ from the
// previous record of its type, a time, those differences, and perhaps a text.

const (
	typesV1      = 32
	tagTypeShift = 2
	tagHasText   = 0x80
)

type decoderV1 struct {
	thread, tid uint32
	at          int   // where the next record begins
	time        int64 // of the previous record
	previous    [typesV1]Fields
}

func newDecoderV1() decoder { return new(decoderV1) }

func (d *decoderV1) begin(chunk block) {
	*d = decoderV1{thread: chunk.thread, tid: chunk.tid, time: chunk.firstTime}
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
	storedType := Type(tag >> tagTypeShift % typesV1)
	fields := &d.previous[storedType]
	at = addDifferences(data, at, changed, fields)
	r.Text = nil
	if tag&tagHasText != 0 {
		r.Text, at = textAt(data, at)
	}
	time := d.time + int64(elapsed)
	if at > len(data) || time < d.time {
		return false
	}
	d.at = at
	d.time = time
	r.Time = time
	r.Thread, r.TID = d.thread, d.tid
	r.Type = plainType(storedType)
	r.Endpoint = ompt.Endpoint(tag & tagEndpoint)
	r.Fields = *fields // on its own, or it is copied twice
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
