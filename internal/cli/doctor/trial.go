package doctor

import (
	"omptel/internal/output/report"
	"omptel/internal/text"
)

// Trial judges the report of a trial run, which is nil if no process loaded the tool.
func Trial(r *report.Report, stopped bool) (c Checks) {
	if r == nil {
		c.problem("no process loaded the tool", "use a program that runs on LLVM's OpenMP runtime, or another with OMPT; build with "+buildAdvice)
		return c
	}
	devices := 0
	for _, p := range r.Processes {
		devices = max(devices, p.Devices)
	}
	switch {
	case r.Totals.Kernels > 0:
		c.ok(text.Plural(r.Totals.Kernels, "kernel") + " ran on a device")
	case devices == 0:
		c.problem("the runtime found no device for this program",
			"build for a device that this machine has, and check its driver; OMP_TARGET_OFFLOAD=mandatory makes the runtime say more")
	case stopped:
		c.warning("there is a device, but no kernel ran before the trial was stopped", "give it longer with --timeout")
	default:
		c.problem("there is a device, but no kernel ran", "check if clauses, device clauses and OMP_DEFAULT_DEVICE, and that this input reaches a target region")
	}
	for _, site := range r.Sites {
		if site.File == "" {
			c.warning("there is no debug information, so sites lack their file or line", "compile with -g, which does not slow the program")
			break
		}
	}
	return c
}
