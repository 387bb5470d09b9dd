//go:build inherited

package main

import (
	_ "unsafe" // for go:linkname

	"omptel/internal/cli/launch"
)

// Go replaces the signals' actions and mask before any of our code runs, and only
// these two variables remember them. Reading them takes the linker's
// -checklinkname=0, which the Makefile gives together with this file's tag.

//go:linkname actions runtime.fwdSig
var actions [65]uintptr

//go:linkname mask runtime.initSigmask
var mask [2]uint32

func init() {
	const sigIgn = 1
	var ignored launch.SignalSet
	for number := 1; number < len(actions); number++ {
		if actions[number] == sigIgn {
			ignored |= 1 << (number - 1)
		}
	}
	launch.Inherit(ignored, launch.SignalSet(mask[1])<<32|launch.SignalSet(mask[0]))
}
