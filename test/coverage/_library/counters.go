// scripts/coverage adds this folder's files to libomptel.so, in its copy of the checkout. Go never learns that the
// traced program exits, so it writes its counters before each answer to C. The last answer is that to the exit.

package main

import "C"

import "runtime/coverage"

//export writeCounters
func writeCounters(folder *C.char) {
	// A test may have left the process unable to write. Its counts are then lost, which only lowers the result.
	_ = coverage.WriteMetaDir(C.GoString(folder))
	_ = coverage.WriteCountersDir(C.GoString(folder))
}
