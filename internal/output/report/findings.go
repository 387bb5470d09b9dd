package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/correlate"
	"omptel/internal/analysis/findings"
	"omptel/internal/source"
	"omptel/internal/text"
)

// Finding is one kind of waste at one site, in all processes.
type Finding struct {
	Kind string `json:"kind"`
	Source
	Count     uint64   `json:"count"`
	Bytes     uint64   `json:"bytes"`
	Time      int64    `json:"time_ns"`
	Variables []string `json:"variables"`
	Minor     bool     `json:"minor"`
	Remedy    string   `json:"remedy"`

	kind findings.Kind
}

type findingKey struct {
	source.Frame
	kind  findings.Kind
	minor bool
}

func (r *Report) addFindings(a *Analysis) {
	r.filtered = r.filtered || !a.filter.Everything()
	for _, f := range a.findings.Finish(func(b *correlate.Block) bool {
		return a.filter.Match(&correlate.Span{Start: b.Start}, a.process.Place(b.Site))
	}) {
		key := findingKey{f.Place.Key(), f.Kind, f.Minor}
		merged := r.findings[key]
		if merged == nil {
			merged = &Finding{Kind: f.Kind.String(), kind: f.Kind, Source: sourceOf(f.Place.Site), Minor: f.Minor, Variables: []string{}}
			r.findings[key], r.Findings = merged, append(r.Findings, merged)
		}
		merged.Count, merged.Bytes, merged.Time = merged.Count+f.Count, merged.Bytes+f.Bytes, merged.Time+f.Time
		for _, number := range f.Variables {
			if name := a.process.Variable(number); name != "" && !slices.Contains(merged.Variables, name) {
				merged.Variables = append(merged.Variables, name)
			}
		}
	}
}

func (r *Report) rankFindings() {
	slices.SortStableFunc(r.Findings, func(a, b *Finding) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Bytes, a.Bytes))
	})
	unsure := r.filtered || slices.ContainsFunc(r.Processes, func(p *Process) bool { return p.Paused || p.Damaged || p.LostEvents > 0 })
	if r.total.Kernels.Count == 0 && !unsure {
		r.Findings = slices.Insert(r.Findings, 0, &Finding{Kind: findings.NoOffload.String(), kind: findings.NoOffload, Count: 1, Variables: []string{}})
	}
	for _, f := range r.Findings {
		slices.Sort(f.Variables)
		f.Remedy = f.remedy(r.Processes[0].Executable)
	}
}

func (f *Finding) remedy(program string) string {
	names := strings.Join(f.Variables, ", ")
	data := cmp.Or(names, "the data")
	switch f.kind {
	case findings.RepeatedAlloc:
		if f.site.Routine != "" {
			return "Allocate once, outside the loop, and reuse the memory."
		}
		clause := "with this construct's map clauses"
		if names != "" && !strings.Contains(names, "+") {
			clause = "map(tofrom: " + names + ")"
		}
		directive := "#pragma omp"
		if strings.Contains(strings.ToLower(f.File), ".f") {
			directive = "!$omp"
		}
		return "Put " + directive + " target data " + clause +
			" before the loop that repeats this, and target update whatever the host uses in that loop."
	case findings.UnusedAlloc:
		return "No kernel ran while " + data + " was on the device: remove the mapping, or move the kernels inside it."
	case findings.UnusedTransfer:
		return "No kernel ran before " + data + " was overwritten or freed: remove this copy, or use map(alloc:)."
	case findings.Leak:
		return "Release " + data + " with target exit data or omp_target_free."
	case findings.SmallTransfers:
		return "Gather the pieces, and copy them in one go."
	case findings.DuplicateTransfer:
		return "The other side already had " + data + ": copy it once, and keep it mapped."
	case findings.RoundTrip:
		return "Nothing changed " + data + " between the copy out and the copy back: map it one way, or keep it on the device."
	}
	return "To learn why: omptel doctor -- " + text.ShellWord(text.Valid(program))
}

func (f *Finding) headline() string {
	if f.kind == findings.NoOffload {
		return f.Kind + ": no kernel ran on any device"
	}
	line := fmt.Sprintf("%s at %s: %s, %s", f.Kind, f.site.Label(), text.Plural(f.Count, "time"), text.Bytes(f.Bytes))
	if f.Time > 0 {
		line += ", " + text.Duration(f.Time) + " to save"
	}
	return line
}

// importantFindings leaves out the minor ones, and says what it left out.
func (r *Report) importantFindings(most int) (shown []*Finding, hidden string) {
	shown = slices.DeleteFunc(slices.Clone(r.Findings), func(f *Finding) bool { return f.Minor })
	shown = shown[:min(len(shown), most)]
	if n := len(r.Findings) - len(shown); n > 0 {
		hidden = "--format json has " + text.Plural(n, "smaller finding") + "."
	}
	return shown, hidden
}
