package main

import (
	"os"
	"path/filepath"
)

func (b *bench) idle() {
	share := printed(b.traced(b.live, b.build("idle", "test/bench/testdata/idle.c"), "128"))
	b.atMost("Live export of 128 sleeping threads, of a core", "%.2f %%", single(share), 0.5)
}

// reload names the library by a relative path, which makes omptel ask the kernel for the absolute one.
func (b *bench) reload() {
	library := b.build("plugin.so", "-shared", "-fPIC", "-DNAME=bump", "test/lit/Inputs/plugin.c")
	program, relative := b.build("reload", "test/bench/testdata/reload.c"), must(filepath.Rel(must(os.Getwd()), library))
	for _, loads := range []string{"200", "2000"} {
		ratio := b.compare(fewRounds, b.standard, b.empty, program, relative, loads).spread(workRatio)
		b.atMost(loads+" loads of a library: omptel", "%.2f ×", ratio, 1.5)
	}
}
