package baseline

import (
	"maps"
	"slices"

	"omptel/internal/analysis/ledger"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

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

// Build makes a baseline from repetitions of a run, each a list of processes.
// The order of the processes does not matter. Paths become relative to root, if given.
func Build(repetitions [][]*Analysis, root string, timings bool) *Baseline {
	names := newNames(slices.Concat(repetitions...), root)
	b := &Baseline{Schema: Schema, Processes: len(repetitions[0]), Peaks: map[string]uint64{}, Sites: []*Site{}, Observed: true, SeenOnlyGPUs: true}
	all, sizes, concurrent := map[siteKey]*Site{}, map[Metric][]uint64{}, false
	for i, processes := range repetitions {
		var longest int64
		for _, a := range processes {
			b.Paused = b.Paused || a.result.Paused
			b.SeenOnlyGPUs = b.SeenOnlyGPUs && !slices.Contains(slices.Collect(maps.Values(a.result.Devices)), model.HostPlugin)
			longest, concurrent = max(longest, a.result.End), concurrent || len(a.schedule.concurrent) > 0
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
		for _, row := range a.totals.Rows {
			key := names.siteKey(row.Key)
			s := sites[key]
			if s == nil {
				s = &Site{
					File: key.file, Function: key.function, Line: key.line, Kind: key.kind,
					Work: Counts{}, Times: []int64{0}, Seen: Counts{}, SeenSizes: map[Metric][]uint64{},
				}
				sites[key] = s
			}
			s.Count, s.Times[0] = s.Count+row.Own.Count, s.Times[0]+row.Time()
			s.Scheduled = s.Scheduled || a.schedule.decides(row.Key)
			s.Work.add(countsOf(&row.Work))
			if row.Allocs.Count > 0 && held[row.Key.Site] > s.Work[PeakBytes] {
				s.Work[PeakBytes] = held[row.Key.Site]
			}
			mergeSizes(s.SeenSizes, *model.Entry(&a.sizes, row.Key.Index))
		}
	}
	return sites
}

// addPeak returns what each site held at the process's highest peak.
func (b *Baseline) addPeak(a *Analysis) map[*source.Site]uint64 {
	repeatable := &a.memory
	if a.concurrentRoutines || a.concurrentMemory && a.schedule.mayOverlapAtAll {
		repeatable, b.Overlapping = &a.serial, true
	}
	for _, d := range a.memory.Devices() {
		b.SeenPeak = max(b.SeenPeak, d.Peak)
	}
	highest, held := &ledger.DeviceMemory{}, map[*source.Site]uint64{}
	for _, d := range repeatable.Devices() {
		if d.Peak > highest.Peak {
			highest = d
		}
	}
	if len(a.totals.Rows) > 0 {
		b.Peaks[a.result.Program] = max(b.Peaks[a.result.Program], highest.Peak)
	}
	for _, h := range highest.AtPeak {
		held[h.Site] += h.Bytes
	}
	return held
}
