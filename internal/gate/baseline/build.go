package baseline

import (
	"maps"
	"slices"

	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Options say how a run becomes a baseline.
type Options struct {
	Root     string   // if given, files are named relative to it
	Timings  bool     // keep the times
	Wrappers []string // the patterns with which the journals were read
}

// Build makes a baseline from repetitions of a run, each a list of processes.
// The order of the processes does not matter.
func Build(repetitions [][]*Analysis, options Options) *Baseline {
	var rows []*totals.Row
	for _, a := range slices.Concat(repetitions...) {
		rows = append(rows, a.totals.Rows...)
	}
	names := newNames(rows, options.Root)
	b := build(repetitions, names, options.Timings)
	b.Schema = Schema
	b.Wrappers = options.Wrappers
	b.listUnlaunched()

	byTest := map[string][][]*Analysis{}
	for i, processes := range repetitions {
		for _, a := range processes {
			name := a.test()
			if byTest[name] == nil {
				byTest[name] = make([][]*Analysis, len(repetitions))
			}
			byTest[name][i] = append(byTest[name][i], a)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byTest)) {
		if len(byTest) == 1 {
			b.Test = name
			break
		}
		test := build(byTest[name], names, options.Timings)
		test.Test = name
		b.Tests = append(b.Tests, test)
	}
	return b
}

// build adds up the processes of one test, or of all.
func build(repetitions [][]*Analysis, names *names, timings bool) *Baseline {
	b := &Baseline{Peaks: map[string]uint64{}, Sites: []*Site{}, ExitStatuses: Exits{}, Observed: true}
	everyProcess := slices.Concat(repetitions...)
	b.addProcesses(everyProcess)
	all := map[Key]*Site{}
	overlapping := overlappingPrograms(everyProcess)
	for _, processes := range repetitions {
		var longest int64
		for _, a := range processes {
			longest = max(longest, a.result.End)
		}
		b.Times = append(b.Times, longest)
		b.Processes = max(b.Processes, len(processes))
		b.ExitStatuses.addRepetition(processes)
		for key, s := range b.addRepetition(processes, names, overlapping) {
			if all[key] == nil {
				s.Seen = maps.Clone(s.Work)
				all[key] = s
			} else {
				all[key].repeat(s)
			}
		}
	}
	b.Sites = append(b.Sites, slices.SortedFunc(maps.Values(all), CompareSites)...)
	for _, s := range b.Sites {
		if missedARepetition := len(s.Times) < len(repetitions); s.Scheduled || missedARepetition {
			s.markScheduled()
		}
		if !timings {
			s.Times = nil
		}
	}
	if !timings {
		b.Times = nil
	}
	b.addPrograms(everyProcess, names)
	return b
}

// addProcesses notes what holds for the processes of all the repetitions together.
func (b *Baseline) addProcesses(processes []*Analysis) {
	b.SeenOnlyGPUs = true
	sizes := map[Metric][]uint64{}
	var maybeShared, showsData bool
	for _, a := range processes {
		b.SharedMemory = b.SharedMemory || a.result.SharedMemory.IsShared()
		maybeShared = maybeShared || a.result.SharedMemory == model.MaybeShared
		showsData = showsData || len(a.sizes) > 0
		b.Paused = b.Paused || a.result.Paused
		b.HidesMemsets = b.HidesMemsets || a.result.HidesMemsets
		for _, device := range a.result.Devices {
			b.SeenOnlyGPUs = b.SeenOnlyGPUs && device != model.HostPlugin
		}
		mergeSizes(sizes, a.sharableSizes())
		if len(a.schedule.concurrent) > 0 {
			b.CopySizes = sizes
		}
	}
	b.MayShareMemory = maybeShared && !showsData
}

// repeat takes a site's counts in a further repetition. What differs between
// repetitions depends on the schedule, whatever the reason.
func (s *Site) repeat(again *Site) {
	s.Scheduled = s.Scheduled || again.Scheduled
	s.MayHideSharing = s.MayHideSharing || again.MayHideSharing
	s.Races = s.Races || again.Races
	s.combineMost(again.Most, larger)
	for _, metric := range SiteMetrics {
		s.Scheduled = s.Scheduled || metric != Kernels && s.Work[metric] != again.Work[metric]
		s.Seen[metric] = max(s.Seen[metric], again.Work[metric])
	}
	if again.Work[Kernels] > s.Work[Kernels] {
		s.Count = again.Count
		s.Work[Kernels] = again.Work[Kernels]
		s.SingleTeam = again.SingleTeam
	}
	mergeSizes(s.SeenSizes, again.SeenSizes)
	s.Times = append(s.Times, again.Times...)
}

// addRepetition takes the peaks of one repetition's processes, and returns the sums of their sites.
func (b *Baseline) addRepetition(processes []*Analysis, names *names, overlapping map[string]bool) map[Key]*Site {
	sites := map[Key]*Site{}
	for _, a := range processes {
		held := b.addPeak(a, overlapping[a.result.Program])
		for _, row := range a.totals.Rows {
			s := names.site(row.Key.Site, row.Key.Kind, a.result.Program)
			if key := s.Key(); sites[key] != nil {
				s = sites[key]
			} else {
				s.Times = []int64{0}
				s.SeenSizes = map[Metric][]uint64{}
				s.Most = Counts{}
				sites[key] = s
			}
			s.addRow(a, row, held[row.Key.Site])
		}
	}
	return sites
}

// addRow adds what one process did at the site. heldAtPeak is the site's share of that process's peak.
func (s *Site) addRow(a *Analysis, row *totals.Row, heldAtPeak uint64) {
	s.Count += row.Own.Count
	s.Times[0] += row.Time()
	s.SingleTeam += *model.Entry(&a.singleTeam, row.Key.Index)
	s.Scheduled = s.Scheduled || a.schedule.decides(row.Key)
	s.MayHideSharing = s.MayHideSharing || a.schedule.mayHide(row.Key)
	s.Races = s.Races || a.schedule.demand.races
	s.combineMost(a.schedule.most(row.Key), plus)
	s.Work.add(countsOf(&row.Work))
	if row.Allocs.Count > 0 && heldAtPeak > s.Work[PeakBytes] {
		s.Work[PeakBytes] = heldAtPeak
	}
	mergeSizes(s.SeenSizes, *model.Entry(&a.sizes, row.Key.Index))
}

func countsOf(w *totals.Work) Counts {
	counts := Counts{}
	counts.add(Counts{
		Kernels: w.Kernels.Count, Memsets: w.Memsets.Count,
		Allocs: w.Allocs.Count + w.PinnedAllocs.Count, AllocBytes: w.Allocs.Bytes + w.PinnedAllocs.Bytes,
		H2DCopies: w.H2D.Count, H2DBytes: w.H2D.Bytes, D2HCopies: w.D2H.Count, D2HBytes: w.D2H.Bytes,
		D2DCopies: w.D2D.Count, D2DBytes: w.D2D.Bytes,
	})
	return counts
}

// overlappingPrograms names those whose peak depends on the schedule. One process decides
// for all, because in another a single thread may happen to have taken all the work.
func overlappingPrograms(processes []*Analysis) map[string]bool {
	programs := map[string]bool{}
	for _, a := range processes {
		overlaps := a.schedule.mayOverlapAtAll || a.schedule.sharing.found || len(a.schedule.exposed) > 0
		if a.concurrentRoutines || a.concurrentMemory && overlaps {
			programs[a.result.Program] = true
		}
	}
	return programs
}

// addPeak returns what each site held at the process's highest peak.
func (b *Baseline) addPeak(a *Analysis, overlapping bool) map[*source.Site]uint64 {
	repeatable := &a.memory
	if overlapping {
		repeatable = &a.serial
		b.Overlapping = true
	}
	if len(a.schedule.exposed) > 0 { // not even the first thread's memory repeats
		repeatable = &ledger.Memory{}
	}
	for _, d := range a.memory.Devices() {
		b.SeenPeak = max(b.SeenPeak, d.Peak)
	}
	highest := &ledger.DeviceMemory{}
	for _, d := range repeatable.Devices() {
		if d.Peak > highest.Peak {
			highest = d
		}
	}
	if len(a.totals.Rows) > 0 {
		b.Peaks[a.result.Program] = max(b.Peaks[a.result.Program], highest.Peak)
	}
	held := map[*source.Site]uint64{}
	for _, h := range highest.AtPeak {
		held[h.Site] += h.Bytes
	}
	return held
}
