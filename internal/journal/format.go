package journal

// Version is the newest format that this package reads.
const Version = ringVersion

// Extension ends the name of every journal.
const Extension = ".omptel"

// formats has, for each version, what makes its decoder. Each encoding of records is in a file of its own.
var formats = map[uint32]func() decoder{1: newDecoderV1, 2: newDecoderV2, ringVersion: newDecoderV2}

// decoder turns the payloads of one thread's chunks into records. Decoders
// share nothing, so several chunks may be decoded at once.
type decoder interface {
	// begin starts on a chunk, and forgets the one before.
	begin(chunk block)
	// decode fills records with those that follow the ones of its last call, and
	// says how many there were. A payload may have grown since that call. After a
	// malformed record, the rest of the payload is skipped.
	decode(payload []byte, records []Record) (n int, malformed bool)
}
