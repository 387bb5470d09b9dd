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
	usedAt   int32  // the decoder's count of records then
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
	byTag       map[uint16]int32 // the newest pattern

	// These tell a steady loop: how many records there have been, how many at the
	// latest that was not predicted, and how many ago the last one's pattern was used before.
	count, surprise, cycle int32
}

func newDecoderV2(chunk block, spent decoder) decoder {
	d, _ := spent.(*decoderV2)
	if d == nil {
		d = &decoderV2{byTag: map[uint16]int32{}}
	}
	clear(d.byTag)
	*d = decoderV2{thread: chunk.thread, tid: chunk.tid, time: chunk.firstTime, patterns: append(d.patterns[:0], pattern{}), byTag: d.byTag}
	return d
}

func (d *decoderV2) decode(payload []byte, records []Record) (n int, malformed bool) {
	for ; n < len(records) && d.at < len(payload); n++ {
		head, next := shortHead(payload, d.at)
		if next == d.at {
			head, next = varint(payload, d.at)
		}
		if d.at, d.count = next, d.count+1; head&(headJumps|headChanged) != 0 {
			d.surprise = d.count
		}
		if head&headJumps != 0 {
			d.jump(payload)
		}
		d.last = d.patterns[d.last].next
		p, r := &d.patterns[d.last], &records[n]
		d.cycle, p.usedAt = d.count-p.usedAt, d.count
		if head&headChanged != 0 {
			d.at = changeFields(payload, d.at, &p.fields)
		}
		if r.Text != nil {
			r.Text = nil
		}
		if p.tag&tagHasTextV2 != 0 {
			r.Text, d.at = textAt(payload, d.at)
		}
		if d.time += int64(head >> headBits); d.at > len(payload) || d.last == 0 || d.time < 0 {
			d.at = len(payload)
			return n, true
		}
		r.Time, r.Thread, r.TID, r.Type, r.Endpoint = d.time, d.thread, d.tid, p.kind, p.endpoint
		r.Fields = p.fields // on its own, or it is copied twice
		if p.hasRegion {
			r.Fields[p.region%MaxFields] = p.fields[p.region%MaxFields] + d.latestID
		}
		if id := p.fields[0] + d.latestID; p.hasID {
			if r.Fields[0] = id; p.begins {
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

// isSteady reports whether two periods of records have been as predicted, so that each further predicted one repeats them.
func (d *decoderV2) isSteady(period int) bool {
	return int(d.count-d.surprise) > 2*period && d.cycle > 0 && period%int(d.cycle) == 0
}

// decodeTimes is decode for only the times of the predicted records that precede a time.
func (d *decoderV2) decodeTimes(payload []byte, until int64, times []int64) (n int) {
	at, time, last, latestID := d.at, d.time, d.last, d.latestID
	for ; n < len(times); n++ {
		head, next := shortHead(payload, at)
		if next == at {
			head, next = varint(payload, at)
		}
		elapsed := int64(head >> headBits)
		if next > len(payload) || head&(headJumps|headChanged) != 0 || elapsed >= until-time {
			break
		}
		at, time, last = next, time+elapsed, d.patterns[last].next
		if p := &d.patterns[last]; p.begins {
			latestID += p.fields[0]
		}
		times[n] = time
	}
	if n > 0 { // the records were not counted, so the loop must show itself again
		d.at, d.time, d.last, d.latestID, d.surprise = at, time, last, latestID, d.count
	}
	return n
}

// jump reads which pattern follows the last one from now on. It leaves none there if that is malformed.
func (d *decoderV2) jump(payload []byte) {
	var number, tag uint64
	if number, d.at = varint(payload, d.at); number == newPattern {
		if tag, d.at = varint(payload, d.at); tag>>tagTypeShiftV2 < uint64(Gap) && len(d.patterns) <= maxPatterns {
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
	p := pattern{fields: d.patterns[d.byTag[tag]].fields, tag: tag, kind: plainType(stored), endpoint: ompt.Endpoint(tag & tagEndpoint)}
	p.hasID = p.kind == Target || p.kind == Submit || p.kind == DataOp
	p.begins, p.region = p.hasID && p.endpoint != ompt.End, uint8(RegionField(p.kind))
	p.hasRegion = p.begins && p.region != 0
	d.byTag[tag], d.patterns = int32(len(d.patterns)), append(d.patterns, p)
}

// changeFields reads a mask, and a difference for each of its bits.
func changeFields(data []byte, at int, fields *Fields) (next int) {
	changed, at := varint(data, at)
	return addDifferences(data, at, changed, fields)
}
