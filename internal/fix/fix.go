// Package fix makes a patch that moves fewer bytes, and checks it by building and running it.
// docs/fix.md says what it promises. It imports profile and what that does.
//
//	workspace.go, commands.go  the copy of the user's tree, and building and running there
//	watch.go, observation.go   what a run has shown of each array
//	sources.go, names.go       where that is in the source, and what the array is called there
//	aliases.go, usage.go       what the code that did not run may do to it
//	marks.go, unseen.go        both together, for each statement
//	plan.go, mend.go           where to map it and to update it, and which copies its wrong reads lack
//	edits.go, render.go        a plan as text
//	search.go                  which plans pass
package fix

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"omptel/internal/analysis/findings"
	"omptel/internal/profile"
)

// Options say what to fix.
type Options struct {
	Root       string
	Build      string // a shell's command
	Command    []string
	Stdin      io.ReaderAt // for each run; may be nil
	LacksStdin bool        // it is a pipe, which cannot be read again
	Omptel     string      // the path of the command

	// Read reads a trace, one process at a time, and gives each one's spans to a Watcher.
	Read     func(ctx context.Context, trace string, watch Watch) (*profile.Profile, error)
	Progress func(step string)
}

// Result is what came of it.
type Result struct {
	Patch []byte // nil if there is none
	// HasFailed says that there was something to gain or to mend, and no edit for it passed.
	HasFailed     bool
	Arrays        []Array
	Before, After uint64             // the bytes that the run moved
	Mended        []*profile.Finding // the mistakes that the patch puts right
	Left          []*profile.Finding // those that it cannot, so that there is none
	Builds, Runs  int                // the runs are the observed ones
}

// Array is what the patch does for one array.
type Array struct {
	Name          string
	Bytes, Needed uint64
	Before, After findings.Cost
	Guards        []string // where it has updates for code that did not run
	Why           string   // it stays as it is, or gains less than it might
}

type fixer struct {
	Options
	copy      *workspace
	stacks    map[string]*stack
	judged    map[place]bool // the accesses whose mistakes the user passes over
	variables []string       // of the builds that are observed
	patience  time.Duration
	sources   *sources
	mends     edits
	result    Result
}

// Fix fails if it cannot do its work. It leaves nothing behind.
func Fix(ctx context.Context, o Options) (*Result, error) {
	w, err := newWorkspace(o.Root)
	if err != nil {
		return nil, err
	}
	defer w.remove()
	f := &fixer{Options: o, copy: w, stacks: map[string]*stack{}, judged: map[place]bool{}}
	err = f.fix(ctx)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return &f.result, err
}

func (f *fixer) fix(ctx context.Context) error {
	original, err := f.begin(ctx)
	if err != nil {
		return err
	}
	f.sources = readSources(f.copy, original)
	right, err := f.mend(ctx, original)
	if err != nil || f.result.HasFailed {
		return err
	}
	s := newSearch(f, right)
	if err := s.run(ctx); err != nil {
		return err
	}
	s.tell(original)
	files := render(f.sources.program, f.mends, s.edits(nil))
	if len(files) == 0 {
		return nil
	}
	f.Progress("building and running the patched program with its own flags")
	err = f.build(ctx, files, nil, true)
	if err == nil {
		_, err = f.run(ctx)
	}
	if err != nil {
		return fmt.Errorf("the patch passed without optimization, but with the build's own flags %w", err)
	}
	f.result.Patch, err = f.diff(ctx, slices.Sorted(maps.Keys(files)))
	return err
}

// begin copies the tree, builds it as it is, and observes that.
func (f *fixer) begin(ctx context.Context) (*observation, error) {
	if f.copy.root != "/" && strings.Contains(f.Build+"/", f.copy.root+"/") {
		return nil, fmt.Errorf("--build names %s in full, so it would work there and not in the copy; "+
			"give it paths from the current folder", f.copy.root)
	}
	f.Progress("copying " + f.copy.root)
	if err := f.copy.fill(); err != nil {
		return nil, err
	}
	f.Progress("building")
	f.variables = unoptimized
	err := f.build(ctx, nil, f.variables, true)
	if err != nil && ctx.Err() == nil { // as where an inline function of C has no other definition
		f.variables = nil
		err = f.build(ctx, nil, nil, true)
	}
	if _, noCMake := os.Stat(filepath.Join(f.copy.root, "CMakeLists.txt")); err != nil && noCMake == nil {
		return nil, fmt.Errorf("%w\nThe copy lacks what CMake has generated, so --build must configure too", err)
	} else if err != nil {
		return nil, err
	}
	f.Progress("observing the run")
	began := time.Now()
	o, err := f.observe(ctx)
	f.patience = time.Minute + 10*time.Since(began)
	switch {
	case err != nil && f.LacksStdin:
		return nil, fmt.Errorf("%w\nThe program did not get the pipe that is omptel's input; give that as a file", err)
	case err != nil:
		return nil, err
	case len(o.launched) > 0 && len(o.files) > 0:
		return o, nil
	case o.lacksG || len(o.foreign) == 0:
		return nil, errors.New("the program has no debug information for its constructs; build it with -g")
	}
	return nil, fmt.Errorf("the program that ran was not built from the copy's sources, but from %s. "+
		"--build must compile the files under %s by paths from the current folder, and PROGRAM must be what it makes",
		slices.Sorted(maps.Keys(o.foreign))[0], f.copy.root)
}

// try builds and observes the program with the mends and some more edits.
func (f *fixer) try(ctx context.Context, mends, more edits) (*observation, error) {
	if err := f.build(ctx, render(f.sources.program, mends, more), f.variables, false); err != nil {
		return nil, err
	}
	return f.observe(ctx)
}

// mend adds the copies that wrong reads lack, and returns a run without mistakes. One mend may bring out the next.
func (f *fixer) mend(ctx context.Context, original *observation) (*observation, error) {
	const mostRounds = 4
	now, how := original, attempt{}
	for round := 0; len(now.mistakes) > 0 && round < mostRounds; round++ {
		subjects := f.sources.subjectsOf(now)
		p := newPlanner(f.sources, subjects)
		var mends edits
		mends.add(f.mends)
		for _, a := range subjects {
			if len(a.slips) == 0 {
				continue
			} else if found, err := p.mend(a, how); err == nil {
				mends.add(found.edits)
			}
		}
		if mends.String() == f.mends.String() {
			break
		}
		f.Progress("checking the copies that its wrong reads lack")
		next, err := f.try(ctx, mends, edits{})
		isNew := func(m *profile.Finding) bool { return m.Kind == findings.LostHostWrite }
		if ctx.Err() != nil {
			return nil, err
		} else if err != nil || !how.isCautious && slices.ContainsFunc(next.mistakes, isNew) {
			how.isCautious = true
			continue
		}
		now, f.mends = next, mends
	}
	if len(now.mistakes) > 0 {
		f.result.HasFailed, f.result.Left = true, unmended(original.mistakes, now.mistakes)
	} else {
		f.result.Mended = original.mistakes
	}
	return now, nil
}

// unmended lists the mistakes whose kind is left after the edits, as they stand in the user's own source.
func unmended(original, left []*profile.Finding) []*profile.Finding {
	blocking := slices.DeleteFunc(slices.Clone(original), func(m *profile.Finding) bool {
		return !slices.ContainsFunc(left, func(other *profile.Finding) bool { return other.Kind == m.Kind })
	})
	return choose(len(blocking) > 0, blocking, original)
}
