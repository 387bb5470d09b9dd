package journal

import (
	"omptel/internal/journal/ompt"
)

// In format 2 a chunk remembers patterns: records, each with the one that followed
// it last time. A record that is the predicted pattern is only its time. Any other
// also names its pattern, or says which of the pattern's fields have changed.

const (
	headJumps   = 1
	headChanged = 2
	headBits    = 2
	newPattern  = 0

	tagHasTextV2   = 0x04
	tagTypeShiftV2 = 3

	maxPatterns = 1 << 13
)

type pattern struct {
	fields   Fields // with ids as they are stored
	next     int32  // 0 before anything has followed it
	tag      uint16
	kind     Type
	endpoint ompt.Endpoint
	// These say which fields are stored relative to the latest id, and whether its own id becomes that.
	hasID, hasRegion, begins bool
	region                   uint8
}

type decoderV2 struct {
	thread, tid uint32
	at          int   // where the next record begins
	time        int64 // of the previous record
	latestID    uint64
	patterns    []pattern // the first stands for none
	last        int32
	byTag       [int(Gap) << tagTypeShiftV2]uint16 // the newest pattern
}

func newDecoderV2() decoder { return new(decoderV2) }

func (d *decoderV2) begin(chunk block) {
	*d = decoderV2{
		thread: chunk.thread, tid: chunk.tid, time: chunk.firstTime,
		patterns: append(d.patterns[:0], pattern{}),
	}
}

func (d *decoderV2) decode(payload []byte, records []Record) (n int, malformed bool) {
	for ; n < len(records) && d.at < len(payload); n++ {
		head, next := shortHead(payload, d.at)
		if next == d.at {
			head, next = varint(payload, d.at)
		}
		d.at = next
		if head&headJumps != 0 {
			d.jump(payload)
		}
		d.last = d.patterns[d.last].next
		p := &d.patterns[d.last]
		r := &records[n]
		if head&headChanged != 0 {
			d.at = changeFields(payload, d.at, &p.fields)
		}
		if r.Text != nil {
			r.Text = nil
		}
		if p.tag&tagHasTextV2 != 0 {
			r.Text, d.at = textAt(payload, d.at)
		}
		d.time += int64(head >> headBits)
		if d.at > len(payload) || d.last == 0 || d.time < 0 {
			d.at = len(payload)
			return n, true
		}
		r.Time = d.time
		r.Thread, r.TID = d.thread, d.tid
		r.Type, r.Endpoint = p.kind, p.endpoint
		r.Fields = p.fields // on its own, or it is copied twice
		if p.hasRegion {
			r.Fields[p.region%MaxFields] = p.fields[p.region%MaxFields] + d.latestID
		}
		if p.hasID {
			id := p.fields[0] + d.latestID
			r.Fields[0] = id
			if p.begins {
				d.latestID = id
			}
		}
	}
	return n, false
}

// shortHead reads a head of two bytes, as nearly all are. For any other, next is at.
func shortHead(payload []byte, at int) (head uint64, next int) {
	if rest := payload[at:]; len(rest) >= 2 && rest[0] >= 0x80 && rest[1] < 0x80 {
		return uint64(rest[0]&0x7f) | uint64(rest[1])<<7, at + 2
	}
	return 0, at
}

// jump reads which pattern follows the last one from now on. It leaves none there if that is malformed.
func (d *decoderV2) jump(payload []byte) {
	var number, tag uint64
	number, d.at = varint(payload, d.at)
	if number == newPattern {
		tag, d.at = varint(payload, d.at)
		if tag>>tagTypeShiftV2 < uint64(Gap) && len(d.patterns) <= maxPatterns {
			number = uint64(len(d.patterns))
			d.addPattern(uint16(tag))
		}
	} else if number >= uint64(len(d.patterns)) {
		number = 0
	}
	d.patterns[d.last].next = int32(number)
}

func (d *decoderV2) addPattern(tag uint16) {
	stored := Type(tag >> tagTypeShiftV2)
	newest := d.byTag[tag]
	d.byTag[tag] = uint16(len(d.patterns))
	d.patterns = append(d.patterns, d.patterns[newest])
	p := &d.patterns[len(d.patterns)-1]
	p.next = 0
	if newest != 0 {
		return
	}
	p.tag, p.kind, p.endpoint = tag, plainType(stored), ompt.Endpoint(tag&tagEndpoint)
	p.hasID = p.kind == Target || p.kind == Submit || p.kind == DataOp
	p.begins = p.hasID && p.endpoint != ompt.End
	p.region = uint8(RegionField(p.kind))
	p.hasRegion = p.begins && p.region != 0
}

// changeFields reads a mask, and a difference for each of its bits.
func changeFields(data []byte, at int, fields *Fields) (next int) {
	changed, at := varint(data, at)
	return addDifferences(data, at, changed, fields)
}
