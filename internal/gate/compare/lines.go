package compare

import (
	"errors"
	"fmt"
	"slices"

	"omptel/internal/gate/baseline"
)

// A pragma's line comes from the program's machine code. Where omptel cannot read that, all the constructs of one
// kind in a function are one site, and no launch can be matched with the program's table of kernels.

const whyNoLines = "omptel reads them from the machine code of LLVM-based compilers, on x86-64 and arm64"

// CheckLines refuses two runs whose sites cannot be told apart well enough for a verdict.
func CheckLines(base, next *baseline.Baseline, config *Config) error {
	before, now := kernelsOf(base.Sites, baseline.Callers), kernelsOf(next.Sites, baseline.Callers)
	switch {
	case len(before) == 0 || len(now) == 0, hasLines(before) && hasLines(now):
		return nil
	case hasLines(before) || hasLines(now):
		return errors.New("only one of the two runs has the lines of its kernels, so their sites cannot be matched (" +
			whyNoLines + "); keep a baseline for each kind of machine")
	}
	launches := map[baseline.Place]uint64{}
	for _, s := range now {
		launches[s.Own()] += s.Work[baseline.Kernels]
	}
	for _, s := range before {
		if launches[s.Own()] < s.Work[baseline.Kernels] && !config.ignores(s) {
			return fmt.Errorf("%s has fewer launches, and without the lines of its kernels omptel cannot tell one that "+
				"was removed from one that now runs on the host (%s); check that, and write the baseline anew",
				s.Label(), whyNoLines)
		}
		launches[s.Own()] -= min(launches[s.Own()], s.Work[baseline.Kernels])
	}
	return nil
}

func hasLines(sites []*baseline.Site) bool {
	return slices.ContainsFunc(sites, func(s *baseline.Site) bool { return s.Line > 0 })
}
