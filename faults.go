//go:build faults

package main

import (
	"os"
	"time"
)

// This is only in the library that test/lit/unharmed/faults.test builds, to
// show that a bug in Go cannot end the traced program.
func init() {
	go func() {
		time.Sleep(50 * time.Millisecond)
		if os.Getenv("FAULT") == "recovered" {
			defer func() { _ = recover() }()
		}
		var nowhere *int
		*nowhere = 1 //nolint:govet,staticcheck // the fault
	}()
}
