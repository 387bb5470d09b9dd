package journaltest

import (
	"encoding/binary"
	"slices"

	"omptel/internal/journal"
	"omptel/internal/journal/ompt"
)

// encoder appends the records of one chunk.
type encoder interface {
	append(payload []byte, r Record, elapsed uint64) []byte
}

func newEncoder(version uint32) encoder {
	if version == 1 {
		return new(encoderV1)
	}
	none := new(pattern)
	return &encoderV2{last: none, byTag: map[uint64]*pattern{}, bySequel: map[[2]uint64]*pattern{}}
}

// fields has room for more than a reader knows.
type fields [20]uint64

// update returns the mask of the fields that change, and their differences.
func (f *fields) update(values []uint64) (changed uint64, differences []byte) {
	for i, value := range values {
		if value != f[i] {
			changed |= 1 << i
			differences = binary.AppendVarint(differences, int64(value-f[i]))
			f[i] = value
		}
	}
	return changed, differences
}

func appendText(payload, text []byte) []byte {
	if text == nil {
		return payload
	}
	return append(binary.AppendUvarint(payload, uint64(len(text))), text...)
}

type encoderV1 struct{ previous [32]fields }

func (e *encoderV1) append(payload []byte, r Record, elapsed uint64) []byte {
	changed, differences := e.previous[r.Type].update(r.Fields)
	tag := byte(r.Type)<<2 | byte(r.Endpoint)
	if r.Text != nil {
		tag |= 0x80
	}
	payload = binary.AppendUvarint(binary.AppendUvarint(append(payload, tag), changed), elapsed)
	return appendText(append(payload, differences...), r.Text)
}

type pattern struct {
	fields
	tag, number uint64
	next        *pattern
}

// encoderV2 keeps a pattern for each region's site, for each record after such a pattern, and for each other tag.
type encoderV2 struct {
	last     *pattern
	latestID uint64
	byTag    map[uint64]*pattern
	bySequel map[[2]uint64]*pattern
}

func (e *encoderV2) append(payload []byte, r Record, elapsed uint64) []byte {
	head := elapsed << 2
	tag := uint64(r.Type)<<3 | uint64(r.Endpoint)
	if r.Text != nil {
		tag |= 4
	}
	var rest []byte
	sequel := [2]uint64{0, tag}
	if r.Type == journal.Target && r.Endpoint == ompt.Begin && len(r.Fields) > 2 {
		sequel[0] = r.Fields[2]
	} else if (r.Type <= journal.DataOp || r.Type == journal.Item) && len(e.bySequel) < 4000 {
		sequel[0] = e.last.number
	}
	p := e.bySequel[sequel]
	if p == nil {
		p = &pattern{tag: tag, number: uint64(len(e.bySequel) + 1)}
		if like := e.byTag[tag]; like != nil {
			p.fields = like.fields
		}
		e.byTag[tag], e.bySequel[sequel] = p, p
		head |= 1
		rest = binary.AppendUvarint([]byte{0}, tag)
	} else if p != e.last.next {
		head |= 1
		rest = binary.AppendUvarint(nil, p.number)
	}
	e.last.next = p
	e.last = p
	if changed, differences := p.update(e.stored(r)); changed != 0 {
		head |= 2
		rest = append(binary.AppendUvarint(rest, changed), differences...)
	}
	return appendText(append(binary.AppendUvarint(payload, head), rest...), r.Text)
}

// stored makes the ids of a region or an operation relative.
func (e *encoderV2) stored(r Record) []uint64 {
	region, hasID := map[journal.Type]int{1: 0, 2: 1, 4: 3, 5: 3, 6: 3, 7: 3}[r.Type]
	if !hasID {
		return r.Fields
	}
	values := append(slices.Clone(r.Fields), make([]uint64, max(0, region+1-len(r.Fields)))...)
	id := values[0]
	values[0] -= e.latestID
	if r.Endpoint != ompt.End {
		if region > 0 {
			values[region] -= e.latestID
		}
		e.latestID = id
	}
	return values
}
