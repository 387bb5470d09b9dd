package compare

import (
	"cmp"
	"slices"

	"omptel/internal/gate/baseline"
	"omptel/internal/source"
)

// kernelState is what has become of a kernel of the base.
type kernelState int

const (
	stillRuns    kernelState = iota
	onHost                   // it is in the program, and no device ran it
	removed                  // it is not in the program
	goneOrOnHost             // no device ran it, and the program's kernels are not known
)

// vanishedWeight sorts a kernel that has left the device before any growth in bytes.
const vanishedWeight = 1e30

// checkKernels follows each kernel by itself, whoever calls it, and returns the base's sites whose kernel fell back.
func (c *comparison) checkKernels(whole wholeRuns, base, next *baseline.Baseline) (fellBack []*baseline.Site) {
	detail := whole.lacking | baseline.Callers
	before, now := kernelsOf(base.Sites, detail), kernelsOf(next.Sites, detail)
	idleBefore := baseline.SitesWithout(whole.base.UnlaunchedIn(base), detail)
	idleNow := baseline.SitesWithout(whole.next.UnlaunchedIn(next), detail)
	noneRan := c.checkOffloading(before, now)
	filesNow := filesOf(slices.Concat(now, idleNow), func(s *baseline.Site) string { return s.File })
	idleBefore, idleNow = nearby(idleBefore, idleNow, before, now)

	states := map[baseline.Key]kernelState{} // without those that still run
	for _, p := range c.checkNewIdleKernels(pairUp(sorted(before, idleBefore), sorted(now, idleNow))) {
		var state kernelState
		switch {
		case value(p.base, baseline.Kernels) == 0:
			continue
		case value(p.next, baseline.Kernels) > 0:
			if whole.base.Schema != 1 && whole.next.Schema != 1 && !p.guessed {
				c.checkTeams(p)
			}
		case p.next != nil:
			state = onHost
			c.reportFallBack(p)
		case noneRan:
			state = onHost
		case !next.KernelsKnown, p.base.Library != "" && !slices.Contains(next.Libraries, p.base.Library):
			state = goneOrOnHost
		case whole.base.Schema == 1 && !filesNow[p.base.File]: // it may be in a library that was not read
			state = goneOrOnHost
		default:
			state = removed
		}
		if state != stillRuns {
			states[p.base.Key()] = state
		}
	}
	c.kernelStates = map[*baseline.Site]kernelState{}
	for _, s := range c.base.Sites {
		if state, ok := states[s.KeyWithout(detail)]; ok {
			c.kernelStates[s] = state
		}
		if c.kernelStates[s] == onHost {
			fellBack = append(fellBack, s)
		}
	}
	return fellBack
}

// checkNewIdleKernels looks at the kernels that seem new and never ran. Where one stands on the
// line of a kernel that seems to have changed, that one has fallen back, and the new one runs.
// The others get a note, unless they may have been there all along and are beside no kernel that ran.
func (c *comparison) checkNewIdleKernels(pairs []pair) []pair {
	changed := map[baseline.Place]int{}
	inDoubt := map[baseline.Place]bool{} // the functions with a pair of kernels that their text does not confirm
	function := func(s *baseline.Site) baseline.Place { return baseline.Place{Function: s.Blamed().Function} }
	for i, p := range pairs {
		if value(p.base, baseline.Kernels) == 0 || value(p.next, baseline.Kernels) == 0 {
			continue
		}
		if body := p.base.Location().Body(); body != "" && body == p.next.Location().Body() {
			continue
		}
		inDoubt[function(p.next)] = true
		if p.base.Line != p.next.Line && value(p.base, baseline.AllocBytes) != value(p.next, baseline.AllocBytes) {
			changed[p.base.Blamed()] = i
		}
	}
	var unexplained, suspects []*baseline.Site
	for j, p := range pairs {
		if p.base != nil || p.next.Count > 0 || c.config.ignores(p.next) {
			continue
		}
		switch i, ok := changed[p.next.Blamed()]; {
		case ok:
			pairs[i].next, pairs[j].next = pairs[j].next, pairs[i].next
		case c.base.KernelsKnown:
			unexplained = append(unexplained, p.next)
		case inDoubt[function(p.next)]:
			suspects = append(suspects, p.next)
		}
	}
	if len(suspects) > 0 && c.test == "" {
		c.note("Never launched on a device: %s. The baseline cannot tell whether that is new, or a kernel fell back "+
			"while another was added. Check that, and write the baseline anew.", firstLabels(suspects))
	}
	// In a suite, another test may have launched it.
	if len(unexplained) > 0 && c.test == "" {
		c.note("New in the program, and never launched on a device: %s.", firstLabels(unexplained))
	}
	return pairs
}

func kernelsOf(sites []*baseline.Site, without baseline.Detail) []*baseline.Site {
	pooled := slices.Clone(baseline.SitesWithout(sites, without))
	return slices.DeleteFunc(pooled, func(s *baseline.Site) bool { return s.Work[baseline.Kernels] == 0 })
}

func sorted(lists ...[]*baseline.Site) []*baseline.Site {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, baseline.CompareSites)
	return all
}

// nearby leaves out the unlaunched kernels of the files that both sides have and
// in which nothing ran. Each test of a large library would match them all again.
func nearby(idleBefore, idleNow, before, now []*baseline.Site) (base, next []*baseline.Site) {
	file := func(s *baseline.Site) string { return s.Blamed().File }
	inBase := filesOf(idleBefore, file)
	inNext := filesOf(idleNow, file)
	used := filesOf(slices.Concat(before, now), file)
	unrelated := func(s *baseline.Site) bool {
		return file(s) != "" && !used[file(s)] && inBase[file(s)] && inNext[file(s)]
	}
	return slices.DeleteFunc(slices.Clone(idleBefore), unrelated), slices.DeleteFunc(slices.Clone(idleNow), unrelated)
}

func filesOf(sites []*baseline.Site, file func(*baseline.Site) string) map[string]bool {
	files := map[string]bool{}
	for _, s := range sites {
		files[file(s)] = true
	}
	return files
}

// checkOffloading reports whether all kernels have left the device. That is one regression, whatever the reason.
func (c *comparison) checkOffloading(before, now []*baseline.Site) bool {
	launches := func(sites []*baseline.Site) (n uint64) {
		for _, s := range sites {
			if !c.config.ignores(s) {
				n += s.Work[baseline.Kernels]
			}
		}
		return n
	}
	d := Delta{baseline.Kernels, launches(before), launches(now)}
	if d.Base == 0 || d.New > 0 {
		return false
	}
	change := c.change(&c.Regressions, nil, reasonVanished)
	change.add(d)
	change.Message = "offloading vanished: no kernel ran on any device (omptel doctor says why)"
	change.weight = 2 * vanishedWeight
	return true
}

func (c *comparison) reportFallBack(p pair) {
	if c.config.ignoresEither(p) {
		return
	}
	if p.next.File == "" {
		p.next = nil
	}
	change := c.changeOf(&c.Regressions, p, reasonVanished)
	change.add(Delta{baseline.Kernels, p.base.Work[baseline.Kernels], 0})
	change.Message = "this kernel is still in the program, but no longer runs on a device"
	change.weight = vanishedWeight
}

// checkTeams blames the pragma, which has the teams, and none of its lambdas.
func (c *comparison) checkTeams(p pair) {
	if c.config.ignoresEither(p) {
		return
	}
	d := Delta{metricSingleTeam, p.base.SingleTeam, p.next.SingleTeam}
	spread := Delta{Base: p.base.Work[baseline.Kernels] - d.Base, New: p.next.Work[baseline.Kernels] - d.New}
	pragma := &baseline.Site{File: p.next.File, Function: p.next.Function, Line: p.next.Line, Kind: p.next.Kind}
	if cmp.Or(p.next.Origin, p.next).Lambda != nil {
		pragma.Function = source.WithoutTemplateArguments(pragma.Function)
	}
	switch {
	case d.New > d.Base && spread.New < spread.Base:
		change := c.change(&c.Regressions, pragma, reasonSingleTeam)
		change.add(d)
		change.Message = "this kernel has lost its teams, so on a GPU one team does all its work"
		change.weight = vanishedWeight / 2
	case d.New < d.Base && spread.New > spread.Base:
		change := c.change(&c.Improvements, pragma, reasonSingleTeam)
		change.add(d)
		change.Message = "this kernel now has teams"
	}
}
