package model

import "omptel/internal/journal"

// Check is what --check saw of a part of a mapping, by comparing it with the host's bytes at the last copy.
//
//	Step        When                                        Changed counts the bytes that
//	mapped      the mapping was made
//	global      a declare target variable was first needed
//	unmapped    the mapping ended
//	to_device   a copy began                                the host had changed
//	from_device a copy began                                the host had changed
//	arrived     that copy's data was there                  were among those, and now differ
//	fetched     the program read the device's memory itself
//	bypassed    it may have written there itself
//	given       a kernel was given the part                 the host had changed, of those ever copied
//	entered     a construct with to ended                   the host had changed
//	exited      one with from ended, and left the mapping   a Readable device had changed
//	freed       its memory ended, at the span's Stack
//	returned    it was found to lie in a function that has returned
//
// These come with --accesses too, and are of no mapping:
//
//	begun       the process is checked
//	declared    the part is a declare target variable
//	in_module   the part, a new section, lies in a module's data. Last is where its variable ends, if that is known
//
// The other steps say why something could not be compared.
type Check struct {
	Step        journal.Check
	Mapping     uint64 // where it starts on the host; the span's Host and Bytes are the part
	Changed     uint64
	First, Last uint64 // the addresses of the first and the last changed byte
	Unfilled    uint64 // how many bytes had never been copied
	Readable    bool   // the device's bytes were compared too
	Written     bool   // of given: those have changed too
}
