package journal

// Version is the newest format that this package reads.
const Version = 1

// Extension ends the name of every journal.
const Extension = ".omptel"

// format is what differs between the versions of the journal.
type format struct {
	// intact reports whether a chunk's payload agrees with its checksum.
	intact func(chunk block, payload []byte) bool
	// newDecoder prepares to decode one chunk. Decoders share nothing, so
	// several chunks may be decoded at once.
	newDecoder func(chunk block) decoder
}

// formats has an entry for each version, whose code is in a file of its own.
var formats = map[uint32]format{
	1: {intactV1, newDecoderV1},
}

// decoder turns one chunk's payload into records.
type decoder interface {
	// decode fills records with those that follow the ones of its last call, and
	// says how many there were. A payload may have grown since that call. After a
	// malformed record, the rest of the payload is skipped.
	decode(payload []byte, records []Record) (n int, malformed bool)
}
