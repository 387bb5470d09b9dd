package mistakes

import (
	"cmp"
	"fmt"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Unchecked says what --check could not look at.
func (d *Detector) Unchecked(p *model.Result) (warnings []string) {
	const nothing = "no mapping was checked: "
	if why := d.Unobserved(p); why != "" {
		warnings = append(warnings, why)
	}
	switch p.Facts.Text("check") {
	case "no_shim":
		return []string{nothing + "OMPTEL_CHECK needs libomptel-names.so in LD_PRELOAD, as omptel run --check puts it"}
	case "on":
		if d.withoutEMI {
			return append(warnings, nothing+"OMPTEL_CHECK needs the EMI callbacks, "+
				"which this runtime lacks or OMPTEL_EMI=0 turned off")
		}
		if d.unseen > 0 {
			warnings = append(warnings, "--check left out "+text.Plural(d.unseen, "region")+
				" whose map clauses it could not see: the program must call libomptarget, as a shared library, "+
				"in the ways that LLVM's and Intel's compilers do")
		}
	}
	for _, reason := range []struct {
		step       journal.Check
		noun, what string
	}{
		{journal.CheckRefused, "comparison", "the system refuses process_vm_readv"},
		{journal.CheckNoMemory, "mapping", "there was no memory for a copy of the host's data"},
		{journal.CheckGone, "comparison", "the host's memory could not be read, as when it is freed while still mapped"},
		{journal.CheckUnawaited, "transfer",
			"it cannot tell when data from a GPU has arrived outside a region, or in a nowait region of a pause"},
	} {
		if n := d.unchecked[reason.step]; n > 0 {
			warnings = append(warnings, fmt.Sprintf("--check left out %s: %s", text.Plural(n, reason.noun), reason.what))
		}
	}
	return warnings
}

// LeftOut reports whether some mappings or regions could not be checked at all.
func (d *Detector) LeftOut() bool {
	return d.withoutEMI || d.unseen+d.unchecked[journal.CheckNoMemory]+d.unchecked[journal.CheckRefused] > 0
}

// CheckedNothing reports whether the process offloaded, and the runtime let none of its mappings be checked.
func (d *Detector) CheckedNothing() bool {
	return d.withoutEMI || d.unseen > 0 && d.mappings == nil && d.Allocations == 0
}

// whyNotStarted has the values of the fact accesses, but for on. tool/names/restart.c gives them.
var whyNotStarted = map[string]string{
	"gpu": "it was built for a GPU; build it for the host plugin, with -fopenmp-targets=$(clang -dumpmachine) " +
		"in the place of --offload-arch",
	"intel": "it runs on Intel's OpenMP runtime, which the observer cannot follow; build it with clang or flang " +
		"and -fopenmp-targets=$(clang -dumpmachine), or use --check",
	"late":      "it loaded its offloading code after it had started; use --accesses=all, which observes every process",
	"sanitizer": "it was built with a sanitizer, which cannot run under Valgrind; build it without -fsanitize",
	"no_memory": "it may use too little memory for Valgrind; raise ulimit -v and ulimit -d to 1 GiB or more",
	"no_shim":   "libomptel-names.so was not in its LD_PRELOAD; a script must add to that variable, and not replace it",
	"failed":    "the observer could not be started; install omptel again",
}

var whyStopped = map[journal.Seen]string{
	journal.SeenUnknownInstruction: "Valgrind lacks an instruction that it has%s, such as one of AVX-512 or SVE; " +
		"build it without -march=native, -mcpu=native or the like",
	journal.SeenNoMemory: "the observer ran out of memory%s; use a smaller input",
	journal.SeenNoRoom:   "it ended before all that the observer had seen was recorded%s",
	journal.SeenGpu:      "it used a GPU%s; choose a device of the host plugin, as with OMP_DEFAULT_DEVICE",
}

// Unobserved says why --accesses, if it was asked for, has not seen all of a process that offloads; or is "".
func (d *Detector) Unobserved(p *model.Result) string {
	fact := p.Facts.Text("accesses")
	switch {
	case fact != "" && fact != "on" && d.offloads:
		return "--accesses did not observe " + p.Program + ": " + cmp.Or(whyNotStarted[fact], fact)
	case len(d.Troubles) > 0:
		place := ""
		if at := d.Troubles[0].At; at != nil {
			place = " at " + at.Brief()
		}
		why := cmp.Or(whyStopped[d.Troubles[0].What], "the observer saw what only a newer omptel knows%s")
		return "--accesses did not observe all of " + p.Program + ": " + fmt.Sprintf(why, place)
	}
	return ""
}
