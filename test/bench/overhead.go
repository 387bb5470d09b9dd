package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func workTime(s sample) (nanoseconds float64) {
	if strings.Contains(s.stderr, "omptel: ") && !strings.Contains(s.stderr, "omptel: trace written") && !strings.Contains(s.stderr, "nothing was offloaded") ||
		strings.Count(s.stderr, "omptel: ") > 1 {
		log.Fatalf("the trace is not whole: %s", s.stderr)
	}
	must(fmt.Sscan(s.stdout, &nanoseconds))
	return nanoseconds
}

func timeRatio(with, without sample) float64 { return workTime(with) / workTime(without) }

// ratios prints the tools' times against the empty tool's, and returns their medians.
func (b *bench) ratios(what string, targets map[string]float64, tools []tool, words ...string) map[string]float64 {
	medians := map[string]float64{}
	for i, s := range b.interleave(b.empty, tools, timeRatio, append([]string{b.work}, words...)...) {
		t := tools[i]
		b.atMost(what+": "+t.name, "%.3f ×", s, targets[t.name])
		medians[t.name] = s.median
	}
	return medians
}

func (b *bench) loopTargets() map[string]float64 {
	return map[string]float64{b.standard.name: 1.10, b.live.name: 1.20}
}

func (b *bench) loop() {
	tools := slices.Concat([]tool{b.none, b.standard, b.live}, b.modes, b.peers)
	medians := b.ratios("Tiny regions", b.loopTargets(), tools, "loop", "40000")
	for _, peer := range b.peers {
		b.atMost("Tiny regions: live export against "+peer.name, "%.3f ×", single(medians[b.live.name]/medians[peer.name]), 1)
	}
}

// stacks also has a finer method than whole runs: two copies of the library take turns in one process.
func (b *bench) stacks() {
	b.ratios("Tiny regions", nil, []tool{library("stacks", "dist/lib/libomptel.so", "OMPTEL_STACKS=1")}, "loop", "40000")
	words := []string{b.build("paired", "-rdynamic", "test/bench/testdata/paired.c", "-ldl"), "OMPTEL_MODE=record"}
	for _, on := range []string{"0", "1"} {
		folder := filepath.Join(b.dir, "stacks"+on)
		library := filepath.Join(folder, "libomptel.so")
		check(os.Mkdir(folder, 0o777))
		check(os.WriteFile(library, must(os.ReadFile("dist/lib/libomptel.so")), 0o666))
		words = append(words, "OMPTEL_OUTPUT="+folder, "OMPTEL_STACKS="+on, library)
	}
	var without, with float64
	lines := strings.Split(b.run(tool{}, words...).stdout, "\n")
	must(fmt.Sscan(lines[0], &without))
	must(fmt.Sscan(lines[1], &with))
	b.atMost("Tiny regions: added by stacks, in one process", "%.3f ×", single(with-without), 0.05)
}

func (b *bench) threads() {
	for _, n := range []string{"2", "8"} {
		b.ratios("Tiny regions, "+n+" threads", b.loopTargets(), []tool{b.standard, b.live}, "loop", "40000", n)
	}
}

func (b *bench) coarse() {
	b.ratios("Kernels of 100 µs", map[string]float64{b.standard.name: 1.01}, []tool{b.standard}, "kernels", "2000")
	b.ratios("A million host tasks", map[string]float64{b.standard.name: 1.05}, []tool{b.standard}, "tasks", "1000000")
}

func (b *bench) start() {
	// One object with some megabytes of types, linked many times.
	var types strings.Builder
	for i := range 30000 {
		fmt.Fprintf(&types, "struct s%d { int a, b, c, d, e, f, g, h; };\n", i)
	}
	source := filepath.Join(b.dir, "types.c")
	check(os.WriteFile(source, []byte(types.String()), 0o666))
	object := b.build("types.o", "--offload-host-only", "-c", "-fno-eliminate-unused-debug-types", source)
	large := b.build("large", append([]string{"test/bench/testdata/work.c"}, slices.Repeat([]string{object}, 37)...)...)
	size := must(os.Stat(large)).Size() / 1e6

	for i, program := range []string{b.work, large} {
		added := b.interleave(b.none, []tool{b.standard}, func(with, without sample) float64 {
			return (with.wall - without.wall).Seconds() * 1000
		}, program, "loop", "1")
		what := []string{"Start and exit, added", fmt.Sprintf("The same with %d MB of debug information", size)}[i]
		b.atMost(what, "%.1f ms", added[0], []float64{25, 100}[i])
	}
}

func (b *bench) memory() {
	for _, regions := range []string{"300000", "3000000"} {
		plain := b.fresh(b.none, b.work, "loop", regions).megabytes
		for i, t := range []tool{b.standard, b.live} {
			added := b.fresh(t, b.work, "loop", regions).megabytes - plain
			b.atMost("Memory added, "+regions+" regions: "+t.name, "%.0f MB", single(added), []float64{40, 80}[i])
		}
	}
}
