// Package profile holds every conclusion about one run. It merges the analyses of the run's processes,
// groups their findings by cause, and ranks and words the advice. The report, the page and the emitter only
// read it, so they all say the same. It imports analysis and model, and writes nothing.
package profile

import (
	"slices"

	"omptel/internal/analysis"
	"omptel/internal/analysis/arrays"
	"omptel/internal/analysis/findings"
	"omptel/internal/analysis/totals"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Schema is the version of the JSON form. Fields are only ever added.
const Schema = 1

// Profile is one run. Give it each process with Add, and call Finish before reading it.
// Its JSON form is the report's, which docs/json.md describes.
type Profile struct {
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
	Arrays     []*Array    `json:"arrays"`
	MPI        []*MPISite  `json:"mpi"`
	Warnings   []string    `json:"warnings"`
	Ranks      []*Rank     `json:"ranks"` // the slowest first
	Filter     *Filter     `json:"filter,omitempty"`
	Unseen     []string    `json:"unseen"` // the parts of the run that the trace lacks
	Unreadable []string    `json:"unreadable,omitempty"`
	Check      *Check      `json:"check,omitempty"`

	// Link is what savings are estimated for. Set it before Finish.
	Link findings.Link `json:"-"`
	// Tallies is what Totals is made from.
	Tallies totals.Work `json:"-"`

	causes       []*cause
	rankNumbers  map[int]bool
	mixed        bool   // a process without a rank has offloaded, or the processes are of several tests
	test         string // of the last process
	narrowed     bool   // by a filter of time, site or range
	forgot       bool   // the search for repetitions ran out of room
	lacksRanks   bool
	choices      analysis.Choices
	timingAdvice []string
	blindSpots   map[findings.Kind]string
	ignoring     []string // the patterns of --ignore
	ignored      map[findingKey]bool
	mpiProcesses []mpiProcess

	// These find the entries of the lists above while processes are added.
	sites     map[model.KeyID]*Site
	findings  map[findingKey]*Finding
	callers   map[callerKey]*Caller
	ranges    map[rangeKey]*Range
	gaps      map[[2]source.Frame]*Gap
	variables map[variableKey]*Variable
	arrays    map[arrays.Key]*Array
	mpi       map[model.KeyID]*MPISite
}

// New returns an empty profile. Its lists are not nil, so that JSON has them as [].
func New() *Profile {
	return &Profile{
		Schema: Schema, Link: findings.DefaultLink,
		Runs: []string{}, Sites: []*Site{}, Findings: []*Finding{}, Devices: []*Device{}, Callers: []*Caller{},
		Ranges: []*Range{}, Gaps: []*Gap{}, Variables: []*Variable{}, Warnings: []string{}, Ranks: []*Rank{},
		Arrays: []*Array{}, MPI: []*MPISite{},

		rankNumbers: map[int]bool{},
		blindSpots:  map[findings.Kind]string{},
		sites:       map[model.KeyID]*Site{},
		findings:    map[findingKey]*Finding{},
		callers:     map[callerKey]*Caller{},
		ranges:      map[rangeKey]*Range{},
		gaps:        map[[2]source.Frame]*Gap{},
		ignored:     map[findingKey]bool{},
		arrays:      map[arrays.Key]*Array{},
		variables:   map[variableKey]*Variable{},
		mpi:         map[model.KeyID]*MPISite{},
	}
}

// Of returns the finished profile of a single process.
func Of(a *analysis.Analysis, result *model.Result) *Profile {
	r := New()
	r.Add(a, result)
	r.Finish()
	return r
}

// Add merges a process that has been read.
func (r *Profile) Add(a *analysis.Analysis, result *model.Result) {
	if !slices.Contains(r.Runs, result.Run) {
		r.Runs = append(r.Runs, result.Run)
	}
	p := newProcess(a, result)
	if len(r.Processes) > 0 && result.Test != r.test || !p.ranked && len(a.Totals.Rows) > 0 {
		r.mixed = true
	}
	r.Processes = append(r.Processes, p)
	r.test = result.Test
	if p.ranked {
		r.rankNumbers[p.Rank] = true
	}
	r.addScope(a)
	r.addBlindSpots(a, result)
	r.addCheck(a, result)
	r.addTimingAdvice(a, result)
	r.addFindings(a, result, p)
	r.addDevices(a, result, p)
	r.addSites(a, result, p)
	r.addCallers(a)
	r.addRanges(a)
	r.addGaps(a, p)
	r.addMPI(a, result, p)
	r.addVariables(a)
	r.addArrays(a)
}

// Finish draws the conclusions, and puts each list in its order.
func (r *Profile) Finish() {
	r.Totals = WorkOf(&r.Tallies)
	r.finishScope()
	r.finishMPI()
	r.finishRanks()
	r.finishFindings()
	r.finishCheck()
	r.finishSites()
	r.finishCallers()
	r.finishRanges()
	r.finishGaps()
	r.finishVariables()
	r.finishArrays()
}

// RunTime is the sum over all processes, as the times of sites and gaps are. It is never 0.
func (r *Profile) RunTime() (total int64) {
	for _, p := range r.Processes {
		total += p.Duration
	}
	return max(total, 1)
}

func (r *Profile) anyProcess(test func(*Process) bool) bool {
	return slices.ContainsFunc(r.Processes, test)
}

// Top returns the first n of a list, or with 0 all.
func Top[T any](list []T, n int) []T {
	if n > 0 && len(list) > n {
		return list[:n]
	}
	return list
}
