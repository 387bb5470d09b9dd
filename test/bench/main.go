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
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// tool is a way to run a program.
type tool struct {
	name      string
	variables []string
}

type bench struct {
	dir, omptel, work                   string
	rounds                              int
	none, empty, standard, record, live tool
	modes, peers                        []tool
	collector                           string
	missed                              int
}

func main() {
	log.SetFlags(0)
	var b bench
	only := flag.String("only", "loop,stacks,threads,coarse,start,memory,reading,journals,clock,idle,reload,diff", "the parts to run")
	flag.IntVar(&b.rounds, "rounds", 25, "how often to run each tool")
	flag.Func("tool", "another OMPT `library` to measure; may be repeated", func(path string) error {
		b.peers = append(b.peers, library(filepath.Base(path), path))
		_, err := os.Stat(path)
		return err
	})
	flag.Parse()

	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	b.prepare(collector.URL)
	parts := map[string]func(){
		"loop": b.loop, "stacks": b.stacks, "threads": b.threads, "coarse": b.coarse, "start": b.start, "memory": b.memory, "reading": b.reading,
		"journals": b.journals, "clock": b.clock, "idle": b.idle, "reload": b.reload, "diff": b.diff,
	}
	fmt.Println("| Measure | Result | Target |\n|---|---|---|")
	for name := range strings.SplitSeq(*only, ",") {
		if parts[name] == nil {
			log.Fatalf("there is no part %q", name)
		}
		parts[name]()
	}
	collector.Close()
	check(os.RemoveAll(b.dir))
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

func library(name, path string, variables ...string) tool {
	return tool{name, append(variables, "OMP_TOOL_LIBRARIES="+must(filepath.Abs(path)))}
}

func (b *bench) prepare(collector string) {
	b.dir, b.omptel, b.collector = must(os.MkdirTemp("", "omptel-bench-")), must(filepath.Abs("dist/bin/omptel")), collector
	b.work = b.build("work", "test/bench/testdata/work.c")
	omptel := func(name string, variables ...string) tool {
		return library(name, "dist/lib/libomptel.so", variables...)
	}
	b.none, b.empty = tool{name: "no tool"}, library("empty callbacks", b.build("empty.so", "--offload-host-only", "-shared", "-fPIC", "test/bench/testdata/empty.c"))
	b.standard, b.record = omptel("omptel"), omptel("record mode", "OMPTEL_MODE=record")
	b.live = omptel("live export", "OTEL_EXPORTER_OTLP_ENDPOINT="+collector, "OMPTEL_FLUSH_TIMEOUT=5m")
	b.modes = []tool{
		b.record, omptel("no cycle counter", "OMPTEL_CYCLE_COUNTER=0"), omptel("hashes", "OMPTEL_HASH=1"),
		omptel("host constructs", "OMPTEL_HOST=1"),
	}
	b.peers = append(b.peers, tool{"LIBOMPTARGET_PROFILE", []string{"LIBOMPTARGET_PROFILE=" + b.dir + "/profile.json", "LIBOMPTARGET_PROFILE_GRANULARITY=0"}})
}

func (b *bench) build(name string, arguments ...string) string {
	path := filepath.Join(b.dir, name)
	b.run(tool{}, append([]string{"scripts/offload-cc", "-g", "-O2", "-o", path}, arguments...)...)
	return path
}

// sample is one run of a command.
type sample struct {
	stdout, stderr string
	wall           time.Duration
	megabytes      float64
}

func (b *bench) traces() string { return filepath.Join(b.dir, "traces") }

func (b *bench) run(t tool, words ...string) sample {
	var stdout, stderr strings.Builder
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OMP") || strings.HasPrefix(v, "OTEL_") })
	cmd.Env = slices.Concat(cmd.Env, []string{"OMP_TARGET_OFFLOAD=mandatory", "OMPTEL_OUTPUT=" + b.traces()}, t.variables)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s with %s: %v\n%s", words, t.name, err, stderr.String())
	}
	return sample{stdout.String(), stderr.String(), time.Since(began), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func (b *bench) fresh(t tool, words ...string) sample {
	check(os.RemoveAll(b.traces()))
	return b.run(t, words...)
}

// interleave runs each tool once a round, right before or after the reference,
// and combines the two values. A shared machine's speed changes within seconds,
// and that cancels only in runs that are short and next to each other.
func (b *bench) interleave(reference tool, tools []tool, combine func(with, without sample) float64, words ...string) []spread {
	values := make([][]float64, len(tools))
	for round := range b.rounds {
		for i, t := range tools {
			var pair [2]sample
			for _, side := range [2]int{round % 2, 1 - round%2} {
				pair[side] = b.fresh([2]tool{t, reference}[side], words...)
			}
			values[i] = append(values[i], combine(pair[0], pair[1]))
		}
	}
	spreads := make([]spread, len(tools))
	for i, v := range values {
		spreads[i] = spreadOf(v)
	}
	return spreads
}

// spread is the median of some values, and their quartiles.
type spread struct{ low, median, high float64 }

func spreadOf(values []float64) spread {
	slices.Sort(values)
	n := len(values)
	return spread{values[n/4], values[n/2], values[n-1-n/4]}
}

// atMost and atLeast print a row. A target of 0 is none.
func (b *bench) atMost(measure, format string, s spread, target float64) {
	b.row(measure, format, s, "at most", target, s.median > target)
}

func (b *bench) atLeast(measure, format string, s spread, target float64) {
	b.row(measure, format, s, "at least", target, s.median < target)
}

func (b *bench) row(measure, format string, s spread, bound string, target float64, missed bool) {
	result, goal := fmt.Sprintf(format, s.median), ""
	if s.low != s.high {
		number, _, _ := strings.Cut(format, " ")
		result += fmt.Sprintf(" ("+number+" to "+number+")", s.low, s.high)
	}
	if target != 0 {
		if goal = bound + " " + fmt.Sprintf(format, target); missed {
			goal, b.missed = goal+": **missed**", b.missed+1
		}
	}
	fmt.Printf("| %s | %s | %s |\n", measure, result, goal)
}

func single(value float64) spread { return spread{value, value, value} }
