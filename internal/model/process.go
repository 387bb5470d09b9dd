package model

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"omptel/internal/journal"
	"omptel/internal/text"
)

// NoRank is the rank of a process that no launcher started.
const NoRank = -1

// Process identifies a traced process: which program it was, in which run, and as which rank.
type Process struct {
	Path       string // the path of its journal
	Facts      journal.Facts
	Program    string
	Executable string
	Host       string
	PID        int64
	Start      time.Time
	Run        string
	Rank       int
	Ranks      int  // in the job; 0 if unknown
	NodeLocal  bool // the run's id is known only to the ranks of this node
	Job        string
}

// NewProcess interprets the facts at the head of a journal.
func NewProcess(journalPath string, facts journal.Facts) *Process {
	p := &Process{Path: journalPath, Facts: facts, Executable: text.Valid(facts.Text("executable")), Host: text.Valid(facts.Text("host"))}
	p.Program = path.Base(cmp.Or(p.Executable, "unknown"))
	p.PID, _ = facts.Number("pid")
	start, _ := facts.Number("start")
	p.Start = time.Unix(0, start)
	p.Job = text.Valid(facts.Text("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"))
	p.Rank, p.Ranks = Rank(facts)
	if p.Run = strings.TrimSpace(facts.Text("OMPTEL_RUN_ID")); p.Run == "" {
		p.Run, p.NodeLocal = launcherRun(facts)
	}
	if p.Run == "" {
		first, _ := facts.Number("origin_start")
		p.Run = NewRunID(time.Unix(0, first), p.Host, facts.Text("origin_pid"))
	}
	p.Run = text.Valid(p.Run)
	return p
}

// NewRunID names a run after its first process.
func NewRunID(start time.Time, host, pid string) string {
	host, _, _ = strings.Cut(host, ".")
	return fmt.Sprintf("%s-%s-%s", start.UTC().Format("20060102-150405"), host, pid)
}
