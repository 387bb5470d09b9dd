package baseline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"omptel/correlate"
	"omptel/internal/analysis/totals"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

const mostSizes = 32

// Analysis gathers what a baseline needs of one process. Its Add is a pipeline.Sink.
type Analysis struct {
	process        *pipeline.Process
	profile        totals.Profile
	memory, serial totals.Memory
	schedule       schedule
	sizes          map[*totals.Row]map[Metric][]uint64
	// Memory was allocated where others may run; and by a routine, whose order is unknown.
	concurrentMemory, concurrentRoutines bool
}

// NewAnalysis prepares for a process's spans.
func NewAnalysis(p *pipeline.Process) *Analysis {
	return &Analysis{
		process: p, memory: totals.Memory{Process: p}, serial: totals.Memory{Process: p},
		sizes: map[*totals.Row]map[Metric][]uint64{},
	}
}

// Add takes the next span.
func (a *Analysis) Add(s *correlate.Span, place *pipeline.Place) {
	row := a.profile.Add(s, place)
	if row == nil {
		return
	}
	a.schedule.add(s, row)
	if a.memory.Add(s) != nil {
		if s.Block.Flags&correlate.Concurrent == 0 {
			a.serial.Add(s)
		} else {
			a.concurrentMemory, a.concurrentRoutines = true, a.concurrentRoutines || s.Region == nil
		}
	}
	if s.Direction == correlate.HostToDevice || s.Direction == correlate.DeviceToHost {
		metric := H2DBytes
		if s.Direction == correlate.DeviceToHost {
			metric = D2HBytes
		}
		if a.sizes[row] == nil {
			a.sizes[row] = map[Metric][]uint64{}
		}
		a.sizes[row][metric] = withSize(a.sizes[row][metric], s.Bytes)
	}
}

// withSize keeps the largest sizes, in order.
func withSize(sizes []uint64, size uint64) []uint64 {
	if i, found := slices.BinarySearch(sizes, size); !found {
		sizes = slices.Insert(sizes, i, size)
	}
	return sizes[max(0, len(sizes)-mostSizes):]
}

func mergeSizes(into, from map[Metric][]uint64) {
	for metric, sizes := range from {
		for _, size := range sizes {
			into[metric] = withSize(into[metric], size)
		}
	}
}

// Check says why the process's counts cannot be relied on, if they cannot. A
// process that left by _exit with nothing open has nothing missing.
func (a *Analysis) Check() error {
	p := a.process
	problems := p.Losses()
	if p.FinalizedEarly {
		problems = append(problems, "the runtime shut the tool down before the exit")
	}
	if p.Unfinished > 0 {
		open := p.InFlight[0]
		problems = append(problems, fmt.Sprintf("%s never ended, such as the %s at %s",
			text.Plural(p.Unfinished, "span"), open.Kind, open.Place.Label()))
	}
	if len(problems) > 0 {
		return errors.New(p.File.Path + ": the trace is not whole, so its counts would mislead: " + strings.Join(problems, "; "))
	}
	return nil
}

func countsOf(w *totals.Work) Counts {
	counts := Counts{}
	counts.add(Counts{
		Kernels: w.Kernels.Count, Allocs: w.Allocs.Count, AllocBytes: w.Allocs.Bytes, Memsets: w.Memsets.Count,
		H2DCopies: w.H2D.Count, H2DBytes: w.H2D.Bytes, D2HCopies: w.D2H.Count, D2HBytes: w.D2H.Bytes,
		D2DCopies: w.D2D.Count, D2DBytes: w.D2D.Bytes,
	})
	return counts
}

type siteKey struct {
	file, function string
	line           int
	kind           string
}

// Build makes a baseline from repetitions of a run, each a list of processes.
// The order of the processes does not matter. Paths become relative to root, if given.
func Build(repetitions [][]*Analysis, root string, timings bool) *Baseline {
	names := newNames(slices.Concat(repetitions...), root)
	b := &Baseline{Schema: Schema, Processes: len(repetitions[0]), Peaks: map[string]uint64{}, Sites: []*Site{}, Observed: true}
	all, sizes, concurrent := map[siteKey]*Site{}, map[Metric][]uint64{}, false
	for i, processes := range repetitions {
		var longest int64
		for _, a := range processes {
			b.Paused = b.Paused || a.process.Paused
			longest, concurrent = max(longest, a.process.End), concurrent || len(a.schedule.concurrent) > 0
		}
		b.Times = append(b.Times, longest)
		for key, s := range b.addRepetition(processes, names) {
			mergeSizes(sizes, s.SeenSizes)
			if all[key] == nil {
				all[key] = s
			}
			all[key].repeat(s, i)
		}
	}
	b.Sites = append(b.Sites, slices.SortedFunc(maps.Values(all), CompareSites)...)
	for _, s := range b.Sites {
		if s.Scheduled {
			s.markScheduled()
		}
		if !timings {
			s.Times = nil
		}
	}
	if concurrent {
		b.CopySizes = sizes
	}
	if !timings {
		b.Times = nil
	}
	return b
}

// repeat takes a site's counts in repetition i. What differs between
// repetitions depends on the schedule, whatever the reason.
func (s *Site) repeat(again *Site, i int) {
	s.Scheduled = s.Scheduled || again.Scheduled
	for _, metric := range SiteMetrics {
		s.Scheduled = s.Scheduled || metric != Kernels && s.Work[metric] != again.Work[metric]
		s.Seen[metric] = max(s.Seen[metric], again.Work[metric])
	}
	if i > 0 && s != again {
		s.Times = append(s.Times, again.Times...)
	}
}

func (b *Baseline) addRepetition(processes []*Analysis, names names) map[siteKey]*Site {
	sites := map[siteKey]*Site{}
	for _, a := range processes {
		held := b.addPeak(a)
		for _, row := range a.profile.Rows {
			place := row.Place
			key := siteKey{names.file(place.Site), place.Function, place.Line, row.Kind.String()}
			s := sites[key]
			if s == nil {
				s = &Site{
					File: key.file, Function: key.function, Line: key.line, Kind: key.kind,
					Work: Counts{}, Times: []int64{0}, Seen: Counts{}, SeenSizes: map[Metric][]uint64{},
				}
				sites[key] = s
			}
			s.Count, s.Times[0] = s.Count+row.Own.Count, s.Times[0]+row.Own.Time
			s.Scheduled = s.Scheduled || a.schedule.decides(row)
			s.Work.add(countsOf(&row.Work))
			if row.Allocs.Count > 0 && held[place] > s.Work[PeakBytes] {
				s.Work[PeakBytes] = held[place]
			}
			mergeSizes(s.SeenSizes, a.sizes[row])
		}
	}
	return sites
}

// addPeak returns what each site held at the process's highest peak.
func (b *Baseline) addPeak(a *Analysis) map[*pipeline.Place]uint64 {
	repeatable := &a.memory
	if a.concurrentRoutines || a.concurrentMemory && a.schedule.mayOverlapAtAll {
		repeatable, b.Overlapping = &a.serial, true
	}
	for _, d := range a.memory.Devices() {
		b.SeenPeak = max(b.SeenPeak, d.Peak)
	}
	highest, held := &totals.DeviceMemory{}, map[*pipeline.Place]uint64{}
	for _, d := range repeatable.Devices() {
		if d.Peak > highest.Peak {
			highest = d
		}
	}
	if len(a.profile.Rows) > 0 {
		b.Peaks[a.process.Program] = max(b.Peaks[a.process.Program], highest.Peak)
	}
	for _, h := range highest.AtPeak {
		held[h.Place] = h.Bytes
	}
	return held
}
