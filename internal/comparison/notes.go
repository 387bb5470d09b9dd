package comparison

import (
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/findings"
	"omptel/internal/gate/noise"
	"omptel/internal/model"
	"omptel/internal/profile"
)

// Timing says what a run's times of kernels and copies are of.
type Timing string

// The kinds of timing.
const (
	HostPluginTimes Timing = "host_plugin"
	DeviceTimes     Timing = "device"
	LaunchTimes     Timing = "launch" // some or all
	NoTimes         Timing = "none"   // nothing was launched or copied
)

var timingWords = map[Timing]string{
	HostPluginTimes: "the host plugin's times, which are the CPU's",
	DeviceTimes:     "a device's own times",
	LaunchTimes:     "launch times, which leave out the device's work",
}

func timingOf(s *Side) Timing {
	work := s.run.Repetitions[0].Tallies
	copies := work.Copies()
	switch {
	case work.Kernels.Count+copies.Count == 0:
		return NoTimes
	case slices.Equal(s.Devices, []string{model.HostPlugin}):
		return HostPluginTimes
	case work.Kernels.LaunchOnly+copies.LaunchOnly > 0:
		return LaunchTimes
	}
	return DeviceTimes
}

func (c *Comparison) note(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !slices.Contains(c.Notes, line) {
		c.Notes = append(c.Notes, line)
	}
}

// addNotes says what makes the two less alike than their figures suggest.
func (c *Comparison) addNotes() {
	before, after := c.Before, c.After
	switch {
	case before.Timing == NoTimes || after.Timing == NoTimes:
	case before.Timing != after.Timing:
		c.note("The times are of different kinds: before, kernels and copies have %s; after, they have %s. "+
			"Counts and bytes can be compared, but a change of time says little about the program.",
			timingWords[before.Timing], timingWords[after.Timing])
	case before.Timing == LaunchTimes:
		c.note("On both sides, kernels and copies have %s. A site's time does include it.", timingWords[LaunchTimes])
	}
	if before.Timing == after.Timing && !slices.Equal(before.Devices, after.Devices) {
		c.note("The devices differ: %s before, and %s after.",
			strings.Join(before.Devices, " and "), strings.Join(after.Devices, " and "))
	}
	if c.RanksDiffer() {
		c.note("The number of ranks went from %d to %d, and a site's figures are sums over them.", before.Ranks, after.Ranks)
	}
	if before.run.Repetitions[0].HasMPI() != after.run.Repetitions[0].HasMPI() {
		c.note("Only one side was recorded with --mpi, so the other has no calls of MPI.")
	}
	if slices.Equal(before.Runs, after.Runs) {
		c.note("Both sides are the same run; --base-run and --run choose among the runs of a folder.")
	}
	if max(before.Repetitions, after.Repetitions) > 1 && c.Whole.P == nil {
		c.note("Noise is not marked, since each side needs %d repetitions or more.", noise.LeastSamples)
	}
	if len(c.Main()) == 0 {
		c.note("Neither run has a %s to show.", c.By)
	}
	if (c.By == "variable" || c.By == "array") && before.hasNames() != after.hasNames() {
		c.note("Only one side has the names of variables, so they cannot be paired. Names need -g, and omptel run.")
	}
	c.noteStatus("Before", before)
	c.noteStatus("After", after)
}

func (s *Side) hasNames() bool {
	return slices.ContainsFunc(s.run.Repetitions[0].Variables, func(v *profile.Variable) bool { return v.Name != "" })
}

func (c *Comparison) noteStatus(title string, s *Side) {
	for _, r := range s.run.Repetitions {
		for _, line := range r.Caveats() {
			c.note("%s: %s", title, line)
		}
	}
}

// onlyIn lists the findings of one side that the other does not have, in any repetition.
func (c *Comparison) onlyIn(side, other *Side, sites *sitePairs) []*profile.Finding {
	type key struct {
		kind  findings.Kind
		place any
	}
	known := map[key]bool{}
	for _, r := range other.run.Repetitions {
		for _, f := range r.Findings {
			k := key{f.Kind, sites.place(r, f.At)}
			known[k] = known[k] || !f.Minor
		}
	}
	only := []*profile.Finding{}
	r := side.run.Repetitions[0]
	for _, f := range r.Findings {
		if f.Minor || known[key{f.Kind, sites.place(r, f.At)}] {
			continue
		}
		if why := other.blindTo(f.Kind); why != "" {
			c.note("Findings of the kind %s are not compared: %s.", f.Kind, why)
		} else {
			only = append(only, f)
		}
	}
	return only
}

func (s *Side) blindTo(kind findings.Kind) string {
	if needed := s.run.Lacks(kind); needed != "" {
		return s.Path + " is not a trace " + needed
	}
	r := s.run.Repetitions[0]
	if kind == findings.SharedDevice && r.Filter != nil {
		return "it is about a whole job, and a filter leaves a part out"
	}
	return r.BlindSpot(kind)
}
