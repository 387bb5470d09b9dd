package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// sample is one run of a command.
type sample struct {
	stdout, stderr string
	wall, cpu      time.Duration
	ended          time.Time
	megabytes      float64
}

func (b *bench) traces() string { return filepath.Join(b.dir, "traces") }

func (b *bench) run(t tool, words ...string) sample {
	var stdout, stderr strings.Builder
	words = slices.Concat(t.launcher, words)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OMP") || strings.HasPrefix(v, "OTEL_") })
	cmd.Env = slices.Concat(cmd.Env, []string{"OMP_TARGET_OFFLOAD=mandatory", "OMPTEL_OUTPUT=" + b.traces()}, t.variables)
	if t.library != "" {
		cmd.Env = append(cmd.Env, "OMP_TOOL_LIBRARIES="+t.library)
	}
	if t.inTraces {
		cmd.Dir = b.traces()
	}
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s with %s: %v\n%s", words, t.name, err, stderr.String())
	}
	wall, state := time.Since(began), cmd.ProcessState
	return sample{stdout.String(), stderr.String(), wall, state.UserTime() + state.SystemTime(), began.Add(wall), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

// traced runs a program into an empty folder of traces. It fails if omptel warns, since a loss could save time.
func (b *bench) traced(t tool, words ...string) sample {
	check(os.RemoveAll(b.traces()))
	check(os.Mkdir(b.traces(), 0o777))
	s := b.run(t, words...)
	checkNoWarning(s)
	return s
}

var harmless = regexp.MustCompile("^(trace written|the trace is in|nothing was offloaded)")

func checkNoWarning(s sample) {
	for line := range strings.Lines(s.stderr) {
		if message, ours := strings.CutPrefix(line, "omptel: "); ours && !harmless.MatchString(message) {
			log.Fatalf("the trace is not whole: %s", s.stderr)
		}
	}
}

// pairs are runs that stand next to each other. A shared machine's speed changes within
// seconds, and that cancels only in such runs.
type pairs [][2]sample

// alternate runs two things in turn, and each goes first half of the time.
func (b *bench) alternate(mostRounds int, with, without func() sample) pairs {
	runs := make(pairs, min(b.rounds, mostRounds))
	for round := range runs {
		for _, side := range [2]int{round % 2, 1 - round%2} {
			runs[round][side] = [2]func() sample{with, without}[side]()
		}
	}
	return runs
}

// compare runs a program with a tool and with a reference.
func (b *bench) compare(mostRounds int, t, reference tool, words ...string) pairs {
	return b.alternate(mostRounds, func() sample { return b.traced(t, words...) }, func() sample { return b.traced(reference, words...) })
}

func (p pairs) spread(combine func(with, without sample) float64) spread {
	var values []float64
	for _, pair := range p {
		values = append(values, combine(pair[0], pair[1]))
	}
	return spreadOf(values)
}

var lineOfNumbers = regexp.MustCompile(`(?m)^[-\d. ]+$`)

// printed is the number that a program prints. A tool may print too.
func printed(s sample) (number float64) {
	must(fmt.Sscan(lineOfNumbers.FindString(s.stdout), &number))
	return number
}

func workRatio(with, without sample) float64 { return printed(with) / printed(without) }
func wallRatio(with, without sample) float64 { return with.wall.Seconds() / without.wall.Seconds() }
func cpuRatio(with, without sample) float64  { return with.cpu.Seconds() / without.cpu.Seconds() }
func wallAdded(with, without sample) float64 { return (with.wall - without.wall).Seconds() * 1000 }
func cpuAdded(with, without sample) float64  { return (with.cpu - without.cpu).Seconds() * 1000 }
