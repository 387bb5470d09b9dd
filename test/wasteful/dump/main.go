// Command dump writes a seed's wasteful program into a folder, and prints the command that builds it there.
//
//	go run ./test/wasteful/dump fortran 3 /tmp/app
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"

	"omptel/test/wasteful"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 || !slices.Contains(wasteful.Languages, wasteful.Language(os.Args[1])) {
		log.Fatal("usage: dump c|cpp|fortran SEED FOLDER")
	}
	seed, err := strconv.ParseUint(os.Args[2], 10, 64)
	if err != nil {
		log.Fatalf("the seed %q is not a whole number", os.Args[2])
	}
	program := wasteful.Generate(wasteful.Language(os.Args[1]), seed)
	if err := program.Write(os.Args[3]); err != nil {
		log.Fatal(err)
	}
	fmt.Println(program.Build)
}
