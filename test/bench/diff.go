package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// benchSite is a site of a baseline file.
type benchSite struct {
	File     string         `json:"file"`
	Function string         `json:"function"`
	Line     int            `json:"line"`
	Kind     string         `json:"kind"`
	Count    int            `json:"count"`
	Work     map[string]int `json:"work"`
}

func kernel(file, function string, line, bytes int) benchSite {
	return benchSite{file, function, line, "target", 1, map[string]int{"kernels": 1, "h2d_copies": 1, "h2d_bytes": bytes}}
}

// commits are hard for matching in different ways. Each gives site i before it (side 0) and after it (side 1).
var commits = []struct {
	name     string
	inserted bool // a site is added near the top
	site     func(i, side int) benchSite
}{
	{"ten in each function", false, func(i, _ int) benchSite {
		return kernel(fmt.Sprintf("f%d.c", i/100), fmt.Sprint("f", i/10), 3*i, 8+i)
	}},
	{"one function, equal work", false, func(i, _ int) benchSite { return kernel("a.c", "f", 3*i, 8) }},
	{"one function, distinct work", false, func(i, _ int) benchSite { return kernel("a.c", "f", 3*i, 8+i) }},
	{"one function, one inserted", true, func(i, side int) benchSite { return kernel("a.c", "f", 3*i+side*min(1, i/10), 8) }},
	{"one function, all work changed", false, func(i, side int) benchSite { return kernel("a.c", "f", 3*i, 8+2*i+side) }},
	{"one function, half grew and half shrank", false, func(i, side int) benchSite {
		return kernel("a.c", "f", 3*i, 8+8*i+side*(1-4*(i%2)))
	}},
	{"one template, a lambda inserted", true, func(i, side int) benchSite {
		return kernel("a.c", fmt.Sprintf("forall<f()::$_%d>", i+side), 5, 8+i)
	}},
	{"all renamed, equal work", false, func(i, side int) benchSite { return renamed(i, side, 8) }},
	{"all renamed, distinct work", false, func(i, side int) benchSite { return renamed(i, side, 8+i) }},
	{"all renamed, all work changed", false, func(i, side int) benchSite { return renamed(i, side, 8+2*i+side) }},
}

func renamed(i, side, bytes int) benchSite {
	return kernel(fmt.Sprintf("v%d/f%d.c", side, i/100), fmt.Sprintf("v%d_f%d", side, i/10), 3*i, bytes)
}

// diff measures how the time of omptel diff grows with the number of sites, and prints the worst of the commits.
func (b *bench) diff() {
	const few, many, rounds = 5000, 50000, 3
	var steepest, slowest struct {
		spread
		name string
	}
	for _, commit := range commits {
		command := func(size int) []string {
			// The status 1 is a verdict, and no failure.
			words := []string{"sh", "-c", `"$0" diff "$@" >/dev/null || [ $? = 1 ]`, b.current.command}
			for side := range 2 {
				var sites []benchSite
				for i := 1; i <= size; i++ {
					sites = append(sites, commit.site(i, side))
				}
				if commit.inserted && side == 1 {
					sites = append(sites, kernel("a.c", commit.site(0, 0).Function, 29, 8))
				}
				path := filepath.Join(b.dir, fmt.Sprintf("baseline-%d-%d.json", size, side))
				check(os.WriteFile(path, must(json.Marshal(map[string]any{"omptel_baseline": 1, "processes": 1, "sites": sites})), 0o600))
				words = append(words, path)
			}
			return words
		}
		small, large := command(few), command(many)
		runs := b.alternate(rounds, func() sample { return b.run(tool{}, large...) }, func() sample { return b.run(tool{}, small...) })
		if growth := runs.spread(wallRatio); growth.median > steepest.median {
			steepest.spread, steepest.name = growth, commit.name
		}
		if seconds := runs.spread(func(long, _ sample) float64 { return long.wall.Seconds() }); seconds.median > slowest.median {
			slowest.spread, slowest.name = seconds, commit.name
		}
	}
	b.atMost(fmt.Sprintf("`diff` of 50,000 sites against 5,000, worst of %d commits (%s)", len(commits), steepest.name), "%.1f ×", steepest.spread, 15)
	b.atMost("Its longest time for 50,000 ("+slowest.name+")", "%.2f s", slowest.spread, 0)
}
