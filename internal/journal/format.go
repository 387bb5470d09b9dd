package journal

// Version is the newest format that this package reads.
const Version = ringVersion

// Extension ends the name of every journal.
const Extension = ".omptel"

// format prepares to decode one chunk, and may use the memory of a decoder that is
// spent. Decoders share nothing, so several chunks may be decoded at once.
type format func(chunk block, spent decoder) decoder

// formats has an entry for each version. Each encoding of records is in a file of its own.
var formats = map[uint32]format{1: newDecoderV1, 2: newDecoderV2, ringVersion: newDecoderV2}

// decoder turns one chunk's payload into records.
type decoder interface {
	// decode fills records with those that follow the ones of its last call, and
	// says how many there were. A payload may have grown since that call. After a
	// malformed record, the rest of the payload is skipped.
	decode(payload []byte, records []Record) (n int, malformed bool)
}
