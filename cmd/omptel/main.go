// Command omptel traces OpenMP target offloading, and reads the traces.
package main

import (
	"os"
	"runtime"

	"omptel/internal/cli"
	"omptel/internal/cli/launch"
)

func main() {
	launch.BecomeProgram(os.Args)
	// The ballast makes the collector run about half as often while the heap is small, as it is for
	// most journals. It is never touched. A higher GOGC would also enlarge a large heap.
	ballast := make([]byte, 2<<20)
	exit := cli.Main(os.Args[1:], os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	if exit.Signal != 0 {
		launch.Die(exit.Signal)
	}
	os.Exit(exit.Status)
}
