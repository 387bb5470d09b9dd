// Package report merges the analyses of a run's processes, and words them for
// people: as text, as Markdown, and in parts for the page. It imports analysis and model.
package report

import (
	"cmp"
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Schema is the version of the JSON form. Fields are only ever added.
const Schema = 1

// Report is what omptel report shows. docs/json.md describes its JSON form.
type Report struct {
	Schema     int         `json:"schema"`
	Runs       []string    `json:"runs"`
	Processes  []*Process  `json:"processes"`
	Totals     Work        `json:"totals"`
	Sites      []*Site     `json:"sites"`
	Findings   []*Finding  `json:"findings"`
	Devices    []*Device   `json:"devices"`
	Callers    []*Caller   `json:"callers"`
	Ranges     []*Range    `json:"ranges"`
	Gaps       []*Gap      `json:"gaps"`
	Variables  []*Variable `json:"variables"`
	Warnings   []string    `json:"warnings"`
	Ranks      []*Rank     `json:"ranks"` // the slowest first
	Filter     *Filter     `json:"filter,omitempty"`
	Unseen     []string    `json:"unseen"` // the parts of the run that the trace lacks
	Unreadable []string    `json:"unreadable,omitempty"`
	Check      *Check      `json:"check,omitempty"`

	// Link is what savings are estimated for. Set it before Finish.
	Link findings.Link `json:"-"`

	causes       []*cause
	total        totals.Work
	sites        map[model.KeyID]*Site
	ranks        map[int]bool
	mixed        bool   // a process without a rank has offloaded, or the processes are of several tests
	test         string // of the last process
	narrowed     bool   // by a filter of time, site or range
	lacksRanks   bool
	choices      analysis.Choices
	timingAdvice []string
	findings     map[findingKey]*Finding
	callers      map[callerKey]*Caller
	ranges       map[rangeKey]*Range
	gaps         map[[2]source.Frame]*Gap
	variables    map[variableKey]*Variable
}

// Process is one journal.
type Process struct {
	Program        string     `json:"program"`
	PID            int64      `json:"pid"`
	Rank           int        `json:"rank"` // 0 where there are no ranks
	Host           string     `json:"host"`
	Journal        string     `json:"journal"`
	Executable     string     `json:"executable"`
	Complete       bool       `json:"complete"`
	LostEvents     uint64     `json:"lost_events"`
	Damaged        bool       `json:"damaged"`
	Paused         bool       `json:"paused"`
	DroppedTime    int64      `json:"dropped_ns"` // the run's beginning, which the journal no longer has
	Unmapped       bool       `json:"-"`
	Events         uint64     `json:"events"`
	Devices        int        `json:"devices"`
	Unmatched      uint64     `json:"unmatched_events"`
	Unjoined       uint64     `json:"unjoined_device_records"`
	Clamped        uint64     `json:"clamped_device_records"`
	Dropped        uint64     `json:"dropped_device_records"`
	Timeless       uint64     `json:"timeless_device_records"`
	CUPTI          *CUPTI     `json:"cupti,omitempty"`
	Unfinished     uint64     `json:"unfinished_spans"`
	InFlight       []InFlight `json:"in_flight"`
	Duration       int64      `json:"duration_ns"`
	StartUp        int64      `json:"startup_ns"`    // before the first offload
	Exit           int64      `json:"exit_ns"`       // after the last
	UnlinkedLibomp string     `json:"-"`             // see the function
	InRegions      int64      `json:"in_regions_ns"` // the wall time in which any was open
	Running        bool       `json:"running"`
	Signal         string     `json:"signal,omitempty"`
	Ending         string     `json:"ending,omitempty"` // see model.Result.Ending

	ranked, closed   bool
	finalizedEarly   bool
	stopped          bool // recording did, before the process
	inRegionsAtLeast bool
	hint             string
	start            int64
	work             totals.Work
	placement        placement
}

// UnlinkedLibomp returns the libomp of a process that was told of no device for want of the link libomp.so, or "".
func UnlinkedLibomp(p *model.Result) string {
	if len(p.Devices) > 0 {
		return ""
	}
	return p.Facts.Text("unlinked_libomp")
}

// Source is a place in the program.
type Source struct {
	File     string        `json:"file"`
	Line     int           `json:"line"`
	Function string        `json:"function"`
	Address  string        `json:"address,omitempty"` // where the line is unknown
	Lambda   *source.Frame `json:"lambda,omitempty"`  // that is the body of the site's kernel

	site *source.Site
}

func sourceOf(site *source.Site) Source {
	s := Source{File: site.File, Line: site.Line, Function: site.Function, Lambda: site.Lambda, site: site}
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

// Site is one row of every process that has it.
type Site struct {
	Source
	Kind    string `json:"kind"`
	Count   uint64 `json:"count"`
	Time    int64  `json:"time_ns"`
	Slowest int64  `json:"slowest_ns"`
	Nowait  bool   `json:"nowait"`
	// LowerBound says that Time leaves out work which outlasted what the runtime reported.
	LowerBound bool `json:"time_is_lower_bound,omitempty"`
	Work
	Imbalance *Imbalance `json:"imbalance,omitempty"`

	row    totals.Row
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

// New returns an empty report.
func New() *Report {
	return &Report{
		Schema: Schema, Link: findings.DefaultLink, Runs: []string{}, Ranks: []*Rank{}, Sites: []*Site{}, Warnings: []string{},
		Findings: []*Finding{}, Devices: []*Device{}, findings: map[findingKey]*Finding{},
		sites: map[model.KeyID]*Site{}, ranks: map[int]bool{},
		Callers: []*Caller{}, Ranges: []*Range{}, Gaps: []*Gap{}, Variables: []*Variable{},
		callers: map[callerKey]*Caller{}, ranges: map[rangeKey]*Range{}, gaps: map[[2]source.Frame]*Gap{}, variables: map[variableKey]*Variable{},
	}
}

// Add merges a process that has been read.
func (r *Report) Add(a *analysis.Analysis, p *model.Result) {
	if !slices.Contains(r.Runs, p.Run) {
		r.Runs = append(r.Runs, p.Run)
	}
	entry := &Process{
		Program: p.Program, PID: p.PID, Rank: max(p.Rank, 0), ranked: p.Rank != model.NoRank, Host: p.Host,
		Journal: p.Path, Executable: p.Executable, Complete: p.Complete(), LostEvents: p.LostEvents(), Damaged: len(p.Damage) > 0,
		Paused: p.Paused, DroppedTime: p.DroppedTime, Unmapped: p.Unmapped, Events: p.Events, Devices: len(p.Devices), Unmatched: p.Unmatched, Unfinished: p.Unfinished,
		Unjoined: p.Unjoined, Clamped: p.Clamped, InFlight: []InFlight{}, Duration: p.End, UnlinkedLibomp: UnlinkedLibomp(p),
		InRegions: a.Occupancy.Time(), inRegionsAtLeast: a.Occupancy.LowerBound, start: p.Start.UnixNano(),
		Running: p.IsRunning(), Ending: p.Ending(), closed: p.Closed, stopped: p.StopReason != 0, finalizedEarly: p.FinalizedEarly, hint: p.Fate.Hint,
	}
	if p.Fate.Signal != 0 {
		entry.Signal = model.SignalName(p.Fate.Signal)
	}
	r.addScope(a)
	r.addCheck(a, p)
	entry.placement = placementOf(a, p)
	r.addTiming(a, p, entry)
	for _, open := range p.InFlight {
		entry.InFlight = append(entry.InFlight, InFlight{open.Kind.String(), sourceOf(open.Site), open.TID})
	}
	r.mixed = r.mixed || len(r.Processes) > 0 && p.Test != r.test || !entry.ranked && len(a.Totals.Rows) > 0
	r.Processes, r.test = append(r.Processes, entry), p.Test
	if entry.ranked {
		r.ranks[p.Rank] = true
	}
	r.addFindings(a, p)
	r.addDevices(a, p, entry)
	r.addCallers(a)
	r.addRanges(a)
	r.addGaps(a, entry)
	r.addVariables(a)
	for _, row := range a.Totals.Rows {
		site := r.sites[row.Key.ID()]
		if site == nil {
			site = &Site{Source: sourceOf(row.Key.Site), Kind: row.Key.Kind.String(), row: totals.Row{Key: row.Key}, byRank: map[int]int64{}}
			r.sites[row.Key.ID()], r.Sites = site, append(r.Sites, site)
		}
		site.row.Merge(row)
		site.byRank[p.Rank] += row.Time()
		r.total.Add(&row.Work)
		entry.work.Add(&row.Work)
	}
}

// Finish computes the totals and ranks the sites by their time.
func (r *Report) Finish() {
	r.Totals = workOf(&r.total)
	r.finishScope()
	r.rankRanks()
	r.rankFindings()
	r.finishCheck()
	r.rankCallers()
	r.rankRanges()
	r.rankGaps()
	r.rankVariables()
	comparesRanks := len(r.ranks) > 1 && r.comparesRanks()
	for _, site := range r.Sites {
		row := &site.row
		site.Count, site.Time, site.Slowest, site.Nowait, site.Work = row.Own.Count, row.Time(), row.Slowest, row.Nowait, workOf(&row.Work)
		site.LowerBound = row.IsLowerBound()
		if comparesRanks {
			site.Imbalance = imbalance(site.byRank, r.ranks)
		}
	}
	slices.SortStableFunc(r.Sites, func(a, b *Site) int { return cmp.Compare(b.Time, a.Time) })
}

// isOneJob reports whether the processes are the ranks of one program, and not such as the tests of a suite.
func (r *Report) isOneJob() bool {
	return len(r.ranks) > 1 && !r.mixed && !slices.ContainsFunc(r.Processes, func(p *Process) bool { return !p.ranked || p.Program != r.Processes[0].Program })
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
