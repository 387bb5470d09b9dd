package doctor

import (
	"cmp"
	"fmt"

	"omptel/emitter/otlp"
	"omptel/internal/profile"
	"omptel/internal/text"
)

// Trial judges the report of a trial run, which is nil if no process loaded the tool.
func Trial(r *profile.Profile, stopped bool, runtime Runtime) (c Checks) {
	if r == nil {
		c.problem("no process loaded the tool", runtime.noTool)
		return c
	}
	if unlinked := unlinkedLibomp(r); unlinked != "" {
		c.missingLink(unlinked)
		return c
	}
	switch {
	case r.Totals.Kernels > 0:
		c.ok(text.Plural(r.Totals.Kernels, "kernel") + " ran on a device")
	case devicesIn(r) == 0:
		c.problem("the runtime found no device for this program", runtime.noDevice)
	case stopped:
		c.warning("there is a device, but no kernel ran before the trial was stopped", "give it longer with --timeout")
	default:
		c.problem("there is a device, but no kernel ran",
			"check if clauses, device clauses and OMP_DEFAULT_DEVICE, and that this input reaches a target region")
	}
	c.checkTimes(r)
	if r.HidesMappings() {
		c.warning("the device uses the host's memory in place (zero-copy), so map clauses show no allocations or copies",
			"to see what they cost on a GPU with its own memory, run with HSA_XNACK=0 or on the host plugin")
	}
	for _, site := range r.Sites {
		if site.File == "" {
			c.warning("there is no debug information, so sites lack their file or line",
				"compile with -g, which does not slow the program")
			break
		}
	}
	return c
}

// devicesIn is the most devices that one process of a trial had.
func devicesIn(r *profile.Profile) (devices int) {
	if r == nil {
		return 0
	}
	for _, p := range r.Processes {
		devices = max(devices, p.Devices)
	}
	return devices
}

func unlinkedLibomp(r *profile.Profile) (libomp string) {
	for _, p := range r.Processes {
		libomp = cmp.Or(libomp, p.UnlinkedLibomp)
	}
	return libomp
}

// Ending is how one run of the program ended.
type Ending struct {
	Stopped   bool   // by the time limit, which is no failure
	Failure   string // such as "exits with status 3", or "" for none
	LastWords string // its last line on stderr
}

// FailedTrial judges a trial that failed. again runs the program once more, with one more
// variable. byTool says that the program does not fail without the tool.
func FailedTrial(traced Ending, again func(variable string) Ending) (c Checks, byTool bool) {
	finding := "under the tool the program " + traced.Failure
	if traced.LastWords != "" {
		finding += fmt.Sprintf(" after printing %q", text.Shorten(traced.LastWords, 200))
	}
	plain := again("OMP_TOOL=disabled")
	if plain.Failure != "" {
		c.problem(finding+"; without the tool it "+plain.Failure+" too", "make this command succeed by itself first")
		return c, false
	}
	finding += "; without the tool it " + plain.describe()
	recorded := again("OMPTEL_MODE=record")
	fix := "report this as a bug in omptel"
	if recorded.Failure == "" {
		fix = "use omptel run --record, or OMPTEL_MODE=record, and " + fix
	}
	c.problem(finding+", and in record mode it "+recorded.describe(), fix)
	return c, true
}

func (e Ending) describe() string {
	if e.Stopped {
		return "runs until it is stopped"
	}
	return cmp.Or(e.Failure, "succeeds")
}

// TrialService is the service under which a trial's spans are exported.
const TrialService = "omptel-doctor"

// TrialExport says where a trial's spans may have gone.
func TrialExport() (c Checks) {
	if endpoint, err := otlp.FromEnvironment(""); err == nil {
		c.ok(fmt.Sprintf("any spans that the trial exports go to %s, as the service %s", endpoint, TrialService))
	}
	return c
}
