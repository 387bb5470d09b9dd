package journal

import (
	"bytes"
	"math/bits"
)

// What the formats have in common.

const tagEndpoint = 0x03

// plainType gives the type that a stored one is a variant of, or else that type itself.
func plainType(stored Type) Type {
	if plain := variantOf[stored]; plain != 0 {
		return plain
	}
	return stored
}

// varint is binary.Uvarint in a form that is inlined. It returns a position past
// the end of data if no whole number begins at at.
func varint(data []byte, at int) (value uint64, next int) {
	for shift := uint(0); uint(at) < uint(len(data)); shift += 7 {
		b := data[at]
		at++
		if shift == 63 && b > 1 { // it has more than 64 bits
			break
		}
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value, at
		}
	}
	return 0, len(data) + 1
}

// addDifferences reads a zigzag varint for each bit of changed, and adds it to that field.
func addDifferences(data []byte, at int, changed uint64, fields *Fields) (next int) {
	for ; changed != 0; changed &= changed - 1 {
		var zigzag uint64
		zigzag, at = varint(data, at)
		if i := bits.TrailingZeros64(changed); i < MaxFields {
			fields[i] += zigzag>>1 ^ -(zigzag & 1)
		}
	}
	return at
}

// textAt returns a position past the end of data if no whole text begins at at.
func textAt(data []byte, at int) (text []byte, next int) {
	length, at := varint(data, at)
	if at > len(data) || length > uint64(len(data)-at) {
		return nil, len(data) + 1
	}
	return bytes.Clone(data[at : at+int(length)]), at + int(length)
}
