// Command omptel traces OpenMP target offloading, and reads the traces.
package main

import (
	"os"

	"omptel/internal/cli"
	"omptel/internal/cli/launch"
)

func main() {
	launch.BecomeProgram(os.Args)
	exit := cli.Main(os.Args[1:], os.Stdout, os.Stderr)
	if exit.Signal != 0 {
		launch.Die(exit.Signal)
	}
	os.Exit(exit.Status)
}
