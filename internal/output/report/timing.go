package report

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

// CUPTI is the JSON form of model.CUPTI.
type CUPTI struct {
	Used    bool   `json:"used"`
	Path    string `json:"path,omitempty"`
	Version string `json:"version,omitempty"`
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"-"` // for doctor; the report has it in a note
}

// addTiming notes where a process's device times came from, and why any are missing.
func (r *Report) addTiming(a *analysis.Analysis, p *model.Result, entry *Process) {
	entry.Dropped, entry.Timeless = p.Dropped, p.Timeless
	if c := p.CUPTI; c != nil {
		entry.CUPTI = &CUPTI{Used: c.Outcome == journal.CuptiUsed, Path: c.Path, Problem: c.Problem(), Remedy: c.Remedy()}
		if c.Version != 0 {
			entry.CUPTI.Version = c.Version.String()
		}
	}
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
	nvidia := strings.HasPrefix(kind, "sm_") || strings.Contains(strings.ToLower(kind), "nvidia") || strings.Contains(strings.ToLower(kind), "cuda")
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
		return "OMPTEL_MODE=record does not ask devices for their times. For true times, set OMPTEL_DEVICE_TRACING=1, which adds a thread."
	case off != "":
		return fmt.Sprintf("%s kept devices from being asked. For true times, run without that setting.", text.Valid(off))
	case nvidia && p.CUPTI != nil && p.CUPTI.Outcome != journal.CuptiUsed:
		return fmt.Sprintf("The reason: %s. For true times, %s.", p.CUPTI.Problem(), p.CUPTI.Remedy())
	case nvidia:
		return "This trace was made without NVIDIA's CUPTI. For true times, record it again with a CUDA toolkit installed, or with OMPTEL_CUPTI set to its libcupti.so."
	case strings.HasPrefix(kind, "gfx"):
		return "On AMD GPUs, true times need OMPT device tracing, which upstream LLVM lacks. For true times, build with ROCm's amdclang or with AOMP."
	}
	return "True times need a runtime with OMPT device tracing, and this one did not offer it."
}

// timingNotes says which work has only launch times, and how to get true ones.
func (r *Report) timingNotes() []string {
	const mostAdvice = 3 // ranks on different nodes can each have a reason of their own
	if !launchOnly(&r.total) {
		return nil
	}
	note := fmt.Sprintf("The device gave no times for %s and %s: for those only the launch time is known, and no bandwidth.",
		text.Plural(r.total.Kernels.LaunchOnly, "kernel"), text.Plural(r.total.Copies().LaunchOnly, "copy"))
	if r.total.EndedAtEnqueue == 0 {
		note += " A region's time includes its work."
	}
	return append([]string{note}, r.timingAdvice[:min(len(r.timingAdvice), mostAdvice)]...)
}
