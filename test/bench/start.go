package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// short measures a program whose cost is in finding its sites, and not in its events.
func (b *bench) short() {
	arguments := []string{"test/bench/testdata/sites_main.cpp"}
	for i := range 5 {
		part := fmt.Sprint("part", i)
		arguments = append(arguments, b.build(part+".o", "-std=c++17", "-c", "-DPART="+part, "test/bench/testdata/sites.cpp"))
	}
	program := b.build("sites", append(arguments, "-lstdc++", "-lm")...)
	for _, c := range []struct {
		tool
		wall, cpu float64
	}{
		{b.standard, 25, 60},
		{b.current.run(), 0, 0},
	} {
		runs := b.compare(b.rounds, c.tool, b.none, program)
		b.atMost("100 sites in 0.2 s, time added: "+c.name, "%.0f ms", runs.spread(wallAdded), c.wall)
		b.atMost("Its CPU time added", "%.0f ms", runs.spread(cpuAdded), c.cpu)
	}

	withReport := func(d dist) tool { return tool{name: "omptel run", launcher: []string{d.command, "run", "--"}} }
	runs := b.compare(b.rounds, withReport(b.current), withReport(b.released()), b.work, "loop", "9")
	// The release spends most of its time on libc's debug information, so the target needs that.
	target := 0.4
	if exec.Command("dpkg", "--verify", "libc6-dbg").Run() != nil {
		target = 0
	}
	b.atMost("`omptel run` of ten regions, with its report, against "+releaseName, "%.2f ×", runs.spread(wallRatio), target)
	b.atMost("That run", "%.0f ms", runs.spread(func(now, _ sample) float64 { return now.wall.Seconds() * 1000 }), 0)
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
		added := b.compare(b.rounds, b.standard, b.none, program, "loop", "1").spread(wallAdded)
		what := []string{"Start and exit, added", fmt.Sprintf("The same with %d MB of debug information", size)}[i]
		b.atMost(what, "%.1f ms", added, []float64{25, 100}[i])
	}
}
