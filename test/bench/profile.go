package main

import (
	"bytes"
	"io"
	"log"
	"os"
	"runtime/pprof"

	"github.com/google/pprof/profile"

	"omptel/internal/cli"
)

// profilePath is where Go looks for the profile by which it inlines the command's hottest calls.
const profilePath = "cmd/omptel/default.pgo"

// profile measures nothing. It writes that profile, of reports on the solver.
func (b *bench) profile() {
	const reports = 25 // fewer give too few samples to tell which calls are hot
	onGPU := b.solverOnMockGPU()
	folders := []string{
		b.record("host", b.current.run(), b.solver, "1500"),
		b.record("unnamed", b.current.run("--no-names"), b.solver, "1500"),
		b.record("cupti", onMockGPU(b.current.run()), onGPU, "500"),
	}
	var samples bytes.Buffer
	check(pprof.StartCPUProfile(&samples))
	for range reports {
		for _, folder := range folders {
			if exit := cli.Main([]string{"report", folder}, io.Discard, os.Stderr); exit.Status != 0 {
				log.Fatalf("the report of %s failed", folder)
			}
		}
	}
	pprof.StopCPUProfile()

	// The compiler needs only names and lines. Addresses and paths are this machine's.
	p := must(profile.Parse(&samples))
	const inlining, functions, files, lines, columns, addresses = true, true, false, true, false, false
	check(p.Aggregate(inlining, functions, files, lines, columns, addresses))
	p.Mapping = nil
	for _, location := range p.Location {
		location.Mapping = nil
	}
	out := must(os.Create(profilePath))
	check(p.Compact().Write(out))
	check(out.Close())
}
