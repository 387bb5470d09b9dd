package doctor

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"omptel/internal/profile"
	"omptel/internal/text"
)

// checkCUPTI says which CUPTI the processes of a trial used, or why they used none.
// Those without an NVIDIA device seek none.
func (c *Checks) checkCUPTI(r *profile.Profile) {
	var seen []profile.CUPTI
	for _, p := range r.Processes {
		if p.CUPTI == nil || slices.Contains(seen, *p.CUPTI) {
			continue
		}
		seen = append(seen, *p.CUPTI)
		switch {
		case !p.CUPTI.Used:
			c.warning("kernels and copies have only launch times, because "+p.CUPTI.Problem, p.CUPTI.Remedy)
		case p.CUPTI.Version == "":
			c.ok("the CUPTI in use is " + p.CUPTI.Path)
		default:
			c.ok(fmt.Sprintf("the CUPTI in use is %s, of CUDA %s", p.CUPTI.Path, p.CUPTI.Version))
		}
	}
	// A process that was stopped has had no chance to fetch its last records.
	unused := func(cupti profile.CUPTI) bool { return !cupti.Used }
	cutShort := func(p *profile.Process) bool { return !p.Complete }
	allUsedIt := len(seen) > 0 && !slices.ContainsFunc(seen, unused)
	if allUsedIt && !slices.ContainsFunc(r.Processes, cutShort) && r.Totals.LaunchOnly > 0 {
		c.warning("CUPTI gave no times for "+text.Plural(r.Totals.LaunchOnly, "kernel"),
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
