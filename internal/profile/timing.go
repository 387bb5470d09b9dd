package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/internal/analysis"
	"omptel/internal/analysis/totals"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/text"
)

// Profiler is the JSON form of model.CUPTI and of model.HSA.
type Profiler struct {
	Used    bool   `json:"used"`
	Path    string `json:"path,omitempty"`
	Version string `json:"version,omitempty"`
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"-"` // for doctor; the report has it in a note
}

// cuptiOf is nil without an NVIDIA device.
func cuptiOf(p *model.Result) *Profiler {
	c := p.CUPTI
	if c == nil {
		return nil
	}
	used := &Profiler{Used: c.Outcome == journal.CuptiUsed, Path: c.Path, Problem: c.Problem(), Remedy: c.Remedy()}
	if c.Version != 0 {
		used.Version = c.Version.String()
	}
	return used
}

// hsaOf is nil unless the process asked the HSA runtime for device times.
func hsaOf(p *model.Result) *Profiler {
	if p.HSA == nil {
		return nil
	}
	return &Profiler{Used: p.HSA.Outcome == journal.HsaUsed, Problem: p.HSA.Problem(), Remedy: p.HSA.Remedy()}
}

// addTimingAdvice notes why any of a process's device times are missing.
func (r *Profile) addTimingAdvice(a *analysis.Analysis, p *model.Result) {
	if !slices.ContainsFunc(a.Totals.Rows, func(row *totals.Row) bool { return launchOnly(&row.Work) }) {
		return
	}
	for _, device := range slices.Sorted(maps.Keys(p.Devices)) {
		if advice := timingAdvice(p, device); advice != "" && !slices.Contains(r.timingAdvice, advice) {
			r.timingAdvice = append(r.timingAdvice, advice)
		}
	}
}

func launchOnly(w *totals.Work) bool { return w.Kernels.LaunchOnly+w.Copies().LaunchOnly > 0 }

// timingAdvice says why a device's work may have only launch times, and how to get true ones.
func timingAdvice(p *model.Result, device int32) string {
	kind, off := p.Devices[device], p.Facts.Text("device_tracing_off_by")
	lower := strings.ToLower(kind)
	nvidia := strings.HasPrefix(kind, "sm_") || strings.Contains(lower, "nvidia") || strings.Contains(lower, "cuda")
	switch {
	case kind == model.HostPlugin:
		return ""
	case p.Traced[device] && !p.Closed:
		return "The last records of a device come when the process exits, or calls omp_control_tool to flush."
	case p.Traced[device] && p.Dropped+p.Timeless+p.Unjoined > 0:
		return "The device was traced, but some of its records were dropped, had no times or could not be used."
	case p.Traced[device]:
		return "The device was traced, but no records came for those."
	case off == "OMPTEL_MODE=record":
		return "OMPTEL_MODE=record does not ask devices for their times. " +
			"For true times, set OMPTEL_DEVICE_TRACING=1, which adds a thread."
	case off != "":
		return fmt.Sprintf("%s kept devices from being asked. For true times, run without that setting.", text.Valid(off))
	case nvidia && p.CUPTI != nil && p.CUPTI.Outcome != journal.CuptiUsed:
		return fmt.Sprintf("The reason: %s. For true times, %s.", p.CUPTI.Problem(), p.CUPTI.Remedy())
	case nvidia:
		return "This trace was made without NVIDIA's CUPTI. " +
			"For true times, record it again with a CUDA toolkit installed, or with OMPTEL_CUPTI set to its libcupti.so."
	case model.IsAMD(kind) && p.HSA != nil && p.HSA.Outcome != journal.HsaUsed:
		return fmt.Sprintf("The reason: %s. For true times, %s.", p.HSA.Problem(), p.HSA.Remedy())
	case model.IsAMD(kind):
		return "This trace was made by an omptel that did not ask AMD's HSA runtime. For true times, record it again."
	}
	return "True times need a runtime with OMPT device tracing, and this one did not offer it."
}

// timingNotes says which work has only launch times, and how to get true ones.
func (r *Profile) timingNotes() []string {
	const mostAdvice = 3 // ranks on different nodes can each have a reason of their own
	if !launchOnly(&r.Tallies) {
		return nil
	}
	note := fmt.Sprintf("The device gave no times for %s and %s: "+
		"for those only the launch time is known, and no bandwidth.",
		text.Plural(r.Tallies.Kernels.LaunchOnly, "kernel"), text.Plural(r.Tallies.Copies().LaunchOnly, "copy"))
	if r.Tallies.EndedAtEnqueue == 0 {
		note += " A region's time includes its work."
	}
	return append([]string{note}, r.timingAdvice[:min(len(r.timingAdvice), mostAdvice)]...)
}

// hostTimeNotes explains the times that are neither a launch's nor the whole work's.
func (r *Profile) hostTimeNotes() (notes []string) {
	isAMD := func(d *Device) bool { return model.IsAMD(d.Type) }
	isOther := func(d *Device) bool { return !isAMD(d) && d.Type != model.HostPlugin }
	hasAMD := slices.ContainsFunc(r.Devices, isAMD)
	if r.Tallies.Copies().MayWait > 0 && hasAMD {
		notes = append(notes, "On an AMD GPU, a large copy (by default, from 1 MiB) of pageable memory returns only "+
			"when it and the kernels before it are done. So a time \"with wait\" can include those kernels.")
	}
	if r.Tallies.D2H.MayWait > 0 && (!hasAMD || slices.ContainsFunc(r.Devices, isOther)) {
		notes = append(notes, "A copy to pageable host memory returns only when it and the kernels before it are done. "+
			"So the time of the copies from a device can include those kernels, and counts as their region's waiting.")
	}
	if slices.ContainsFunc(r.Sites, func(s *Site) bool { return s.Row.Own.LaunchOnly > 0 }) {
		notes = append(notes, "A memory routine waits for its device after the runtime has reported its end, "+
			"so its time is a lower bound (≥).")
	}
	if n := r.Tallies.EndedAtEnqueue; n > 0 {
		notes = append(notes, "The trace does not say when "+text.Plural(n, "nowait region")+" completed. "+
			"Only the enqueue counts, so that time is a lower bound (≥).")
	}
	return notes
}
