package mistakes

import (
	"fmt"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Unchecked says what --check could not look at.
func (d *Detector) Unchecked(p *model.Result) (warnings []string) {
	const nothing = "no mapping was checked: "
	switch p.Facts.Text("check") {
	case "no_shim":
		return []string{nothing + "OMPTEL_CHECK needs libomptel-names.so in LD_PRELOAD, as omptel run --check puts it"}
	case "on":
		if d.withoutEMI {
			return []string{nothing + "OMPTEL_CHECK needs the EMI callbacks, " +
				"which this runtime lacks or OMPTEL_EMI=0 turned off"}
		}
		if d.unseen > 0 {
			warnings = append(warnings, "--check left out "+text.Plural(d.unseen, "region")+
				" whose map clauses it could not see: it needs LLVM's libomptarget, as a shared library")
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
func (d *Detector) CheckedNothing() bool { return d.withoutEMI || d.unseen > 0 && d.mappings == nil }
