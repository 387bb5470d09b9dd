package main

import (
	"log"
	"os"
	"path/filepath"
	"slices"
)

// The release that reading, short runs, the exit and memory are measured against.
const releaseName, releaseCommit = "0.2.0", "2bb10af"

// dist is a build of omptel.
type dist struct{ command, library string }

func distIn(folder string) dist {
	folder = must(filepath.Abs(folder))
	d := dist{filepath.Join(folder, "bin/omptel"), filepath.Join(folder, "lib/libomptel.so")}
	must(os.Stat(d.command))
	must(os.Stat(d.library))
	return d
}

func (d dist) tool(name string, variables ...string) tool {
	return tool{name: name, library: d.library, variables: variables}
}

// run is omptel run, with no report.
func (d dist) run(flags ...string) tool {
	return tool{name: "`omptel run`", launcher: slices.Concat([]string{d.command, "run", "-q"}, flags, []string{"--"})}
}

// released returns the release. Unless -release names it, it is built once into the user's cache.
func (b *bench) released() dist {
	if b.releaseDir != "" {
		return distIn(b.releaseDir)
	}
	cached := filepath.Join(must(os.UserCacheDir()), "omptel", "release-"+releaseCommit)
	if _, err := os.Stat(cached); err != nil {
		log.Printf("building commit %s into %s; in a clone without that commit, use -release", releaseCommit, cached)
		check(os.MkdirAll(filepath.Dir(cached), 0o777))
		archive := filepath.Join(b.dir, "release.tar")
		b.run(tool{}, "git", "archive", "-o", archive, releaseCommit)
		tree := must(os.MkdirTemp(filepath.Dir(cached), "building-"))
		b.run(tool{}, "tar", "-xf", archive, "-C", tree)
		b.run(tool{}, "make", "-C", tree, "DIST=dist")
		check(os.Rename(filepath.Join(tree, "dist"), cached))
		check(os.RemoveAll(tree))
	}
	return distIn(cached)
}
