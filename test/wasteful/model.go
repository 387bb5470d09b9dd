// Package wasteful makes random programs for omptel fix. They are correct, but their kernels map every array at every
// launch. It imports nothing of the product.
//
// A seed gives a model in no particular language (model.go), which a writer prints (c.go, cpp.go, fortran.go). A
// program takes N STEPS MODE, and prints a checksum of whatever the host reads. All its values are small integers.
package wasteful

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Each bit of MODE takes a path that MODE 0 does not.
const (
	checkpoint = 1 << iota
	hostWrite
	extraKernel
	skipRead
	earlyExit
	finalPrint
	// AllModes is the MODE with every bit set.
	AllModes = 1<<iota - 1
)

type storage int

const (
	local  storage = iota
	global         // in Fortran, a module variable
	member         // of a struct or a class
)

type array struct {
	name    string
	storage storage
	vector  bool // a std::vector
}

// A kernel sets each element of out from the next element of each input, and from its own if it updates.
type kernel struct {
	name         string
	out          *array
	inputs       []*array
	updates      bool
	assumedShape bool // Fortran
	implicitMaps bool // Fortran
}

type action int

const (
	launch action = iota
	swap
	readInLoop
	readInCallee
	readElement
	readAlias
	readIfCalleeAgrees // the callee holds the condition
	writeWhole
	writePart
	writeElement
	breakLoop
	returnEarly
)

// A statement runs if all of its conditions hold. One that is 0 always holds.
type statement struct {
	action       action
	kernel       *kernel
	array, other *array
	ifMode       int
	unlessMode   int
	every        int  // on the last of each so many steps
	oneLine      bool // an if without braces, where the body allows it
}

type class int

const (
	noClass class = iota
	publicClass
	privateClass
)

type model struct {
	arrays      []*array
	kernels     []*kernel
	loop, after []statement
	class       class
	integers    bool // else doubles
	setup       bool // a function in another file allocates the arrays
	optimized   bool
}

type generator struct {
	*rand.Rand
	model
	language Language
}

func (g *generator) flip() bool { return g.IntN(2) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func draw(language Language, seed uint64) model {
	stream := uint64(slices.Index(Languages, language))
	g := &generator{Rand: rand.New(rand.NewPCG(seed, stream)), language: language}
	g.integers, g.setup, g.optimized = g.flip(), g.flip(), g.flip()
	if language == CPP {
		g.class = pick(g, noClass, noClass, publicClass, privateClass)
	}
	// The anchor surely gains from staying on the device: only kernels touch it in the loop, and no rare path does.
	anchor := pick(g, "table", "total")
	named := g.drawArrays(anchor)
	g.drawKernels(named)
	g.drawHost(named, named[anchor])
	return g.model
}

// drawArrays returns the arrays by their names, which are also their roles.
func (g *generator) drawArrays(anchor string) map[string]*array {
	roles := []string{"table", "total", "fresh", "scratch", "source", "view"}
	roles = slices.DeleteFunc(roles, func(role string) bool { return role == anchor })
	g.Shuffle(len(roles), func(i, j int) { roles[i], roles[j] = roles[j], roles[i] })
	named := map[string]*array{}
	for _, name := range append([]string{"state", anchor}, roles[:2+g.IntN(3)]...) {
		a := &array{name: name, storage: pick(g, local, global, member), vector: g.language == CPP && g.flip()}
		switch {
		case g.class != noClass:
			a.storage = member
		case g.language == Fortran:
			a.storage = pick(g, local, global)
		}
		if name == "fresh" { // it may be swapped with the state
			a.vector = named["state"].vector
		}
		named[name] = a
		g.arrays = append(g.arrays, a)
	}
	return named
}

// kernel declares a kernel, without the inputs that the program lacks, and returns its launch.
func (g *generator) kernel(name string, out *array, updates bool, inputs ...*array) statement {
	inputs = slices.DeleteFunc(inputs, func(a *array) bool { return a == nil })
	k := &kernel{name: name, out: out, inputs: inputs, updates: updates, assumedShape: g.flip(), implicitMaps: g.flip()}
	g.kernels = append(g.kernels, k)
	return statement{action: launch, kernel: k}
}

func (g *generator) drawKernels(named map[string]*array) {
	state, fresh, scratch := named["state"], named["fresh"], named["scratch"]
	table, source := named["table"], named["source"]
	if scratch != nil {
		g.loop = append(g.loop, g.kernel("prepare", scratch, false, state, table))
	}
	if fresh == nil {
		g.loop = append(g.loop, g.kernel("advance", state, true, scratch, table, source))
	} else {
		g.loop = append(g.loop, g.kernel("advance", fresh, false, state, scratch, table, source))
		if g.language != Fortran && g.IntN(4) > 0 {
			g.loop = append(g.loop, statement{action: swap, array: state, other: fresh})
		} else {
			g.loop = append(g.loop, g.kernel("settle", state, false, fresh))
		}
	}
	if view := named["view"]; view != nil {
		g.loop = append(g.loop, g.kernel("project", view, false, state))
	}
	if total := named["total"]; total != nil {
		g.loop = append(g.loop, g.kernel("gather", total, true, state, named["view"]))
	}
}

// insert puts a statement anywhere in the loop. No place is wrong, as the host's copies are always current.
func (g *generator) insert(s statement) {
	s.oneLine = g.flip()
	g.loop = slices.Insert(g.loop, g.IntN(len(g.loop)+1), s)
}

func (g *generator) drawHost(named map[string]*array, anchor *array) {
	others := slices.DeleteFunc(slices.Clone(g.arrays), func(a *array) bool { return a == anchor })
	read := func() action { return pick(g, readInLoop, readInCallee, readElement) }
	write := func() action { return pick(g, writeWhole, writePart, writeElement) }
	period := func() int { return pick(g, 0, 0, 2, 3) }
	state := named["state"]
	watched := cmp.Or(named["view"], state)

	g.insert(statement{action: read(), array: watched, every: period(), unlessMode: pick(g, 0, skipRead)})
	if source := named["source"]; source != nil {
		g.insert(statement{action: write(), array: source, every: period()})
	}
	if g.IntN(4) == 0 {
		g.insert(statement{action: write(), array: state, every: period()})
	}
	if g.IntN(4) > 0 {
		how := pick(g, read(), readAlias, readIfCalleeAgrees)
		g.insert(statement{action: how, array: pick(g, others...), every: period(), ifMode: checkpoint})
	}
	if g.flip() {
		g.insert(statement{action: write(), array: pick(g, others...), every: period(), ifMode: hostWrite})
	}
	if g.flip() {
		extra := g.kernel("perturb", state, true, pick(g, others[1:]...))
		extra.ifMode, extra.every = extraKernel, period()
		g.insert(extra)
	}
	if g.flip() {
		g.insert(statement{action: pick(g, breakLoop, returnEarly), every: 4, ifMode: earlyExit})
	}

	var unread []*array
	for _, a := range g.arrays {
		if a == state || a == anchor && a.name == "total" {
			g.after = append(g.after, statement{action: pick(g, readInLoop, readInCallee), array: a})
		} else if a != anchor && a != watched {
			unread = append(unread, a)
		}
	}
	if g.IntN(4) > 0 {
		last := statement{action: read(), array: pick(g, unread...), ifMode: finalPrint, oneLine: g.flip()}
		g.after = append(g.after, last)
	}
}

// with returns the arrays that have a certain storage.
func (m model) with(s storage) []*array {
	return slices.DeleteFunc(slices.Clone(m.arrays), func(a *array) bool { return a.storage != s })
}

// salt makes an array's first values differ from those of the others.
func (m model) salt(a *array) int { return 3 + 2*slices.Index(m.arrays, a) }
