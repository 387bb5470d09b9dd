package baseline

import (
	"maps"
	"slices"

	"omptel/internal/model"
	"omptel/internal/source"
)

// Program is what a process's binaries say of their kernels.
type Program struct {
	Kernels []*source.Site
	Modules []string // whose tables were read
	Known   bool     // no module's table is missing
}

// Kernel is one that a program holds, whether or not it was launched.
type Kernel struct {
	Place
	Source string  `json:"source,omitempty"` // a hash of its body
	Lambda *Lambda `json:"lambda,omitempty"`
}

// Site is the kernel as a site that never ran.
func (k Kernel) Site() *Site {
	return &Site{
		File: k.File, Function: k.Function, Line: k.Line, Kind: model.Target.String(),
		Source: k.Source, Lambda: k.Lambda, Work: Counts{},
	}
}

// Kernel is the one that a site launches, if it launches any.
func (s *Site) Kernel() Kernel { return Kernel{s.Own(), s.Source, s.Lambda} }

// addPrograms notes which kernels the processes could have launched.
func (b *Baseline) addPrograms(processes []*Analysis, names *names) {
	b.KernelsKnown = true
	kernels := map[Key]*Site{}
	libraries := map[string]bool{}
	done := map[*source.Site]bool{}
	for _, a := range processes {
		b.KernelsKnown = b.KernelsKnown && a.Program.Known
		for _, module := range a.Program.Modules {
			if name := libraryName(module, a.result.Program); name != "" {
				libraries[name] = true
			}
		}
		for _, kernel := range a.Program.Kernels {
			if !done[kernel] {
				s := names.site(kernel, model.Target, a.result.Program)
				kernels[s.Key()] = s
				done[kernel] = true
			}
		}
	}
	b.Libraries = slices.Sorted(maps.Keys(libraries))
	b.seenKernels = slices.SortedFunc(maps.Values(kernels), CompareSites)
}

func (b *Baseline) listUnlaunched() {
	for _, s := range notLaunched(b.seenKernels, b.Sites) {
		b.Unlaunched = append(b.Unlaunched, s.Kernel())
	}
}

// UnlaunchedIn returns, as sites in order, the kernels that one of the baseline's
// tests holds and did not launch. A file does not say which test holds which
// kernel, so there each test is taken to hold them all.
func (b *Baseline) UnlaunchedIn(test *Baseline) []*Site {
	if test.Observed {
		return notLaunched(test.seenKernels, test.Sites)
	}
	if b.seenKernels == nil {
		for _, s := range b.Without(Callers).Sites {
			if s.Work[Kernels] > 0 && len(b.Tests) > 0 { // another test may be the one that launched it
				b.seenKernels = append(b.seenKernels, s.Kernel().Site())
			}
		}
		for _, kernel := range b.Unlaunched {
			b.seenKernels = append(b.seenKernels, kernel.Site())
		}
		slices.SortFunc(b.seenKernels, CompareSites)
	}
	return notLaunched(b.seenKernels, test.Sites)
}

func notLaunched(kernels, sites []*Site) []*Site {
	if len(kernels) == 0 {
		return nil
	}
	launched := make(map[Key]bool, 2*len(sites))
	for _, s := range sites {
		if s.Work[Kernels] > 0 {
			launched[s.KeyWithout(Callers)] = true
			// A table without debug information names no file.
			launched[Key{own: Place{Function: s.Function, Line: s.Line}, kind: s.Kind}] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(kernels), func(s *Site) bool { return launched[s.Key()] })
}
