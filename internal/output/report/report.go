// Package report merges the profiles of a run's processes, and writes them for
// people and for programs. It imports the stages up to findings and timeline.
package report

import (
	"cmp"
	"slices"

	"omptel/correlate"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/output/timeline"
	"omptel/internal/pipeline"
	"omptel/internal/source"
)

// Schema is the version of the JSON form. Fields are only ever added.
const Schema = 1

// Report is what omptel report shows. docs/reports.md describes its JSON form.
type Report struct {
	Schema    int        `json:"schema"`
	Runs      []string   `json:"runs"`
	Processes []*Process `json:"processes"`
	Totals    Work       `json:"totals"`
	Sites     []*Site    `json:"sites"`
	Findings  []*Finding `json:"findings"`
	Devices   []*Device  `json:"devices"`
	Warnings  []string   `json:"warnings"`

	total     totals.Work
	sites     map[siteKey]*Site
	ranks     map[int]bool
	filtered  bool
	findings  map[findingKey]*Finding
	timelines []*timeline.Timeline
}

// Process is one journal.
type Process struct {
	Program    string     `json:"program"`
	PID        int64      `json:"pid"`
	Rank       int        `json:"rank"` // 0 where there are no ranks
	Host       string     `json:"host"`
	Journal    string     `json:"journal"`
	Executable string     `json:"executable"`
	Complete   bool       `json:"complete"`
	LostEvents uint64     `json:"lost_events"`
	Damaged    bool       `json:"damaged"`
	Paused     bool       `json:"paused"`
	Unmapped   bool       `json:"-"`
	Events     uint64     `json:"events"`
	Devices    int        `json:"devices"`
	Unmatched  uint64     `json:"unmatched_events"`
	Unjoined   uint64     `json:"unjoined_device_records"`
	Clamped    uint64     `json:"clamped_device_records"`
	Unfinished uint64     `json:"unfinished_spans"`
	InFlight   []InFlight `json:"in_flight"`
	Duration   int64      `json:"duration_ns"`

	ranked bool
}

// Source is a place in the program.
type Source struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	Address  string `json:"address,omitempty"` // where the line is unknown

	site *source.Site
}

func sourceOf(site *source.Site) Source {
	s := Source{File: site.File, Line: site.Line, Function: site.Function, site: site}
	if s.Line == 0 {
		s.Address = site.Address()
	}
	return s
}

// InFlight is a span that never ended.
type InFlight struct {
	Kind string `json:"kind"`
	Source
	Thread uint32 `json:"thread"`
}

// Work is the JSON form of totals.Work.
type Work struct {
	Regions       uint64 `json:"regions"`
	Kernels       uint64 `json:"kernels"`
	Allocs        uint64 `json:"allocs"`
	Frees         uint64 `json:"frees"`
	Memsets       uint64 `json:"memsets"`
	H2D           Copies `json:"h2d"`
	D2H           Copies `json:"d2h"`
	D2D           Copies `json:"d2d"`
	AllocBytes    uint64 `json:"alloc_bytes"`
	FailedAllocs  uint64 `json:"failed_allocs"`
	HostFallbacks uint64 `json:"host_fallbacks"`
	RegionTime    int64  `json:"region_time_ns"`
	KernelTime    int64  `json:"kernel_time_ns"`
	LaunchOnly    uint64 `json:"kernels_launch_only"`
	LaunchTime    int64  `json:"kernel_launch_time_ns"`
	Waited        int64  `json:"wait_time_ns"`
}

// Copies are those of one direction.
type Copies struct {
	totals.Tally
	BytesPerSecond uint64 `json:"bytes_per_second,omitempty"`
}

func workOf(w *totals.Work) Work {
	copies := func(t totals.Tally) Copies { return Copies{t, uint64(t.Bandwidth())} }
	return Work{
		Regions: w.Regions.Count, Kernels: w.Kernels.Count, Allocs: w.Allocs.Count, Frees: w.Frees.Count,
		Memsets: w.Memsets.Count, H2D: copies(w.H2D), D2H: copies(w.D2H), D2D: copies(w.D2D),
		AllocBytes: w.Allocs.Bytes, FailedAllocs: w.FailedAllocs, HostFallbacks: w.HostFallbacks,
		RegionTime: w.Regions.Time, KernelTime: w.Kernels.Time,
		LaunchOnly: w.Kernels.LaunchOnly, LaunchTime: w.Kernels.LaunchTime, Waited: w.Waited,
	}
}

// Site is one row of every process that has it.
type Site struct {
	Source
	Kind    string `json:"kind"`
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Slowest int64  `json:"slowest_ns"`
	Nowait  bool   `json:"nowait"`
	Work
	Imbalance *Imbalance `json:"imbalance,omitempty"`

	work   totals.Work
	byRank map[int]int64
}

// Imbalance compares a site's time on the slowest rank with the mean of all ranks.
type Imbalance struct {
	Ratio       float64 `json:"max_over_mean"`
	SlowestRank int     `json:"slowest_rank"`
	Min         int64   `json:"min_ns"`
	Mean        int64   `json:"mean_ns"`
	Max         int64   `json:"max_ns"`
}

type siteKey struct {
	source.Frame
	kind correlate.Kind
}

// Analysis gathers what the report needs of one process. Its Add is a pipeline.Sink.
type Analysis struct {
	process  *pipeline.Process
	filter   pipeline.Filter
	profile  totals.Profile
	memory   totals.Memory
	activity totals.Activity
	findings *findings.Detector
	// Timeline, if set, gets the spans too, for the HTML form.
	Timeline *timeline.Timeline
}

// NewAnalysis prepares for a process's spans.
func NewAnalysis(p *pipeline.Process, filter pipeline.Filter) *Analysis {
	return &Analysis{process: p, filter: filter, memory: totals.Memory{Process: p}, findings: findings.New(p)}
}

// Add takes the next span.
func (a *Analysis) Add(s *correlate.Span, place *pipeline.Place) {
	selected := a.filter.Everything() || a.filter.Match(s, place)
	// What is in use, and what is waste, depends on the spans left out too.
	memory := a.memory.Add(s)
	a.findings.Add(s, place, selected)
	if !selected {
		return
	}
	a.profile.Add(s, place)
	a.activity.Add(s)
	if a.Timeline != nil {
		a.Timeline.Add(s, place, memory)
	}
}

// New returns an empty report.
func New() *Report {
	return &Report{
		Schema: Schema, Runs: []string{}, Sites: []*Site{}, Warnings: []string{},
		Findings: []*Finding{}, Devices: []*Device{}, findings: map[findingKey]*Finding{},
		sites: map[siteKey]*Site{}, ranks: map[int]bool{},
	}
}

// Add merges a process that has been read.
func (r *Report) Add(a *Analysis) {
	p := a.process
	if !slices.Contains(r.Runs, p.Run) {
		r.Runs = append(r.Runs, p.Run)
	}
	entry := &Process{
		Program: p.Program, PID: p.PID, Rank: max(p.Rank, 0), ranked: p.Rank != model.NoRank, Host: p.Host,
		Journal: p.File.Path, Executable: p.Executable, Complete: p.Complete(), LostEvents: p.LostEvents(), Damaged: len(p.Damage) > 0,
		Paused: p.Paused, Unmapped: p.Unmapped, Events: p.Events, Devices: len(p.Devices), Unmatched: p.Unmatched, Unfinished: p.Unfinished,
		Unjoined: p.Unjoined, Clamped: p.Clamped, InFlight: []InFlight{}, Duration: p.End,
	}
	for _, open := range p.InFlight {
		entry.InFlight = append(entry.InFlight, InFlight{open.Kind.String(), sourceOf(open.Place.Site), open.TID})
	}
	r.Processes = append(r.Processes, entry)
	if entry.ranked {
		r.ranks[p.Rank] = true
	}
	r.addFindings(a)
	r.addDevices(a, entry)
	if a.Timeline != nil {
		a.Timeline.Name = entry.name()
		r.timelines = append(r.timelines, a.Timeline)
	}
	for _, row := range a.profile.Rows {
		key := siteKey{row.Place.Key(), row.Kind}
		site := r.sites[key]
		if site == nil {
			site = &Site{Source: sourceOf(row.Place.Site), Kind: row.Kind.String(), byRank: map[int]int64{}}
			r.sites[key], r.Sites = site, append(r.Sites, site)
		}
		site.Count += row.Own.Count
		site.Time += row.Own.Time
		site.Slowest, site.Nowait = max(site.Slowest, row.Slowest), site.Nowait || row.Nowait
		site.byRank[p.Rank] += row.Own.Time
		site.work.Add(&row.Work)
		r.total.Add(&row.Work)
	}
}

// Finish computes the totals and ranks the sites by their time.
func (r *Report) Finish() {
	r.Totals = workOf(&r.total)
	r.rankFindings()
	for _, site := range r.Sites {
		site.Work = workOf(&site.work)
		if len(r.ranks) > 1 {
			site.Imbalance = imbalance(site.byRank, r.ranks)
		}
	}
	slices.SortStableFunc(r.Sites, func(a, b *Site) int { return cmp.Compare(b.Time, a.Time) })
}

// imbalance counts a rank that never came to the site as taking no time there.
func imbalance(times map[int]int64, ranks map[int]bool) *Imbalance {
	m := Imbalance{Min: 1<<63 - 1, Max: -1}
	var sum int64
	for rank := range ranks {
		t := times[rank]
		if t > m.Max || t == m.Max && rank < m.SlowestRank {
			m.Max, m.SlowestRank = t, rank
		}
		m.Min, sum = min(m.Min, t), sum+t
	}
	if m.Mean = sum / int64(len(ranks)); m.Mean == 0 {
		return nil
	}
	m.Ratio = float64(m.Max) / float64(m.Mean)
	return &m
}
