// Command bench measures omptel beside other tools, and holds it to its
// targets. Run it with make bench; docs/performance.md explains the method.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tool is a way to run a program.
type tool struct {
	name      string
	library   string // for OMPT
	variables []string
	launcher  []string // the words before the program's
	inTraces  bool     // it writes to the working directory
}

type bench struct {
	dir, collector              string
	work, solver                string
	rounds                      int
	current                     dist
	releaseDir                  string
	none, empty, standard, live tool
	metrics                     tool
	peers                       []tool
	missed                      int
}

// fewRounds is for runs that take seconds.
const fewRounds = 5

func main() {
	log.SetFlags(0)
	var b bench
	parts := map[string]func(){
		"recording": b.recording, "paired": b.paired, "whole": b.whole, "mpi": b.mpi, "live": b.liveExport,
		"short": b.short, "start": b.start, "reading": b.reading, "ranks": b.ranks, "memory": b.memory,
		"export": b.export, "tables": b.tables, "clock": b.clock, "reload": b.reload, "page": b.page,
		"accesses": b.accesses, "fix": b.fix, "diff": b.diff, "profile": b.profile,
	}
	// diff comes last because it makes this process large, and Linux counts that in the memory of its children.
	only := flag.String("only", "recording,paired,whole,mpi,live,short,start,memory,reading,ranks,export,tables,"+
		"clock,reload,page,accesses,fix,diff", "the `parts` to run")
	flag.IntVar(&b.rounds, "rounds", 11, "how many pairs of runs, or blocks of the paired method, make a row")
	flag.StringVar(&b.releaseDir, "release", "", "the dist `folder` of commit "+releaseCommit+"; without it, that is built from the repository's history")
	flag.Func("tool", "another OMPT `library` to measure, after any NAME=VALUE, with commas between; may be repeated",
		func(value string) error {
			words := strings.Split(value, ",")
			variables, path := words[:len(words)-1], must(filepath.Abs(words[len(words)-1]))
			name := strings.Join(append([]string{filepath.Base(path)}, variables...), " ")
			b.peers = append(b.peers, tool{name: name, library: path, variables: variables, inTraces: true})
			_, err := os.Stat(path)
			return err
		})
	flag.Parse()
	names := strings.Split(*only, ",")
	if i := slices.IndexFunc(names, func(name string) bool { return parts[name] == nil }); i >= 0 {
		log.Fatalf("there is no part %q; -help lists them", names[i])
	}
	if b.rounds < 1 {
		log.Fatal("-rounds must be at least 1")
	}

	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	b.prepare(collector.URL)
	fmt.Println("| Measure | Result | Target |\n|---|---|---|")
	var times []string
	for _, name := range names {
		began := time.Now()
		parts[name]()
		times = append(times, fmt.Sprint(name, " ", time.Since(began).Round(time.Second)))
	}
	collector.Close()
	check(os.RemoveAll(b.dir))
	log.Print("\nThe parts took: ", strings.Join(times, ", "))
	if b.missed > 0 {
		log.Fatalf("%d targets were missed", b.missed)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func (b *bench) prepare(collector string) {
	b.dir, b.current, b.collector = must(os.MkdirTemp("", "omptel-bench-")), distIn("dist"), collector
	b.work, b.solver = b.build("work", "test/bench/testdata/work.c"), b.solverOn("solver")
	b.none, b.empty = tool{name: "no tool"}, b.emptyTool("empty callbacks", "empty.so")
	b.standard, b.live = b.current.tool("omptel"), b.exporting(b.current)
	b.metrics = b.current.tool("metrics alone", "OTEL_EXPORTER_OTLP_METRICS_ENDPOINT="+b.collector, "OTEL_METRIC_EXPORT_INTERVAL=1000", "OMPTEL_FLUSH_TIMEOUT=5m")
}

func (b *bench) exporting(d dist) tool {
	return d.tool("live export", "OTEL_EXPORTER_OTLP_ENDPOINT="+b.collector, "OMPTEL_FLUSH_TIMEOUT=5m")
}

func (b *bench) emptyTool(name, file string, flags ...string) tool {
	return tool{name: name, library: b.build(file, append(flags, "--offload-host-only", "-shared", "-fPIC", "test/bench/testdata/empty.c")...)}
}

// build puts the arguments first, where offload-cc expects its own flags.
func (b *bench) build(name string, arguments ...string) string {
	path := filepath.Join(b.dir, name)
	b.run(tool{}, slices.Concat([]string{"scripts/offload-cc"}, arguments, []string{"-g", "-O2", "-o", path})...)
	return path
}
