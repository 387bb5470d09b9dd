package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"omptel/internal/profile"
	"omptel/internal/text"
)

// checkTimes says where the processes of a trial got their device times, or why they got none.
func (c *Checks) checkTimes(r *profile.Profile) {
	c.checkProfiler(r, "CUPTI", func(p *profile.Process) *profile.Profiler { return p.CUPTI })
	c.checkProfiler(r, "the HSA runtime", func(p *profile.Process) *profile.Profiler { return p.HSA })
}

// checkProfiler is for one maker's source of times. A process without such a device seeks none.
func (c *Checks) checkProfiler(r *profile.Profile, name string, of func(*profile.Process) *profile.Profiler) {
	var seen []profile.Profiler
	for _, p := range r.Processes {
		profiler := of(p)
		if profiler == nil || slices.Contains(seen, *profiler) {
			continue
		}
		seen = append(seen, *profiler)
		switch {
		case !profiler.Used:
			c.warning("kernels and copies have only launch times, because "+profiler.Problem, profiler.Remedy)
		case profiler.Path == "":
			c.ok(name + " is asked for the times of kernels and copies")
		case profiler.Version == "":
			c.ok(fmt.Sprintf("the %s in use is %s", name, profiler.Path))
		default:
			c.ok(fmt.Sprintf("the %s in use is %s, of CUDA %s", name, profiler.Path, profiler.Version))
		}
	}
	// A process that was stopped has had no chance to fetch its last records.
	unused := func(profiler profile.Profiler) bool { return !profiler.Used }
	cutShort := func(p *profile.Process) bool { return !p.Complete }
	allUsedIt := len(seen) > 0 && !slices.ContainsFunc(seen, unused)
	if allUsedIt && !slices.ContainsFunc(r.Processes, cutShort) && r.Totals.LaunchOnly > 0 {
		c.warning(name+" gave no times for "+text.Plural(r.Totals.LaunchOnly, "kernel"),
			"trace the program with omptel run, whose report says why")
	}
}

// checkCUPTISetting is for when there is no trial.
// Only the library searches for CUPTI, and only in a program that uses the GPU.
func (c *Checks) checkCUPTISetting() {
	path := os.Getenv("OMPTEL_CUPTI")
	if _, err := os.Stat(path); err != nil && strings.Contains(path, "/") {
		c.warning("OMPTEL_CUPTI names "+path+", which is not there", "give the path of a libcupti.so, or unset it")
		return
	}
	c.ok("CUPTI is sought when a program uses the GPU; omptel doctor -- PROGRAM says which one is found")
}
