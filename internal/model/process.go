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
	Ranks      int       // in the job; 0 if unknown
	Execution  Execution // zero without a rank
	NodeLocal  bool      // the run's id is known only to the ranks of this node
	Job        string
	Test       string      // of a suite, as OMPTEL_TEST names it, or ""
	Observed   ObservedEnd // set by the command, which knows the run
	View       View        // set by the command for an export
}

// View is a way of reading a process that gives other spans than its live export does, as with wrappers or
// before its end. Spans cannot be taken back, so each view has traces of its own. The zero value is the usual way.
type View struct {
	Name  string // for people, such as "so far"
	Key   string // differs whenever the spans may
	Flags string // that ask a command for this view, each with a space before it
}

// Add makes the view differ in one more way.
func (v *View) Add(name, key string) {
	v.Name = strings.TrimPrefix(v.Name+", "+name, ", ")
	v.Key += "\x00" + name + "\x00" + key
}

// NewProcess interprets the facts at the head of a journal.
func NewProcess(journalPath string, facts journal.Facts) *Process {
	p := &Process{Path: journalPath, Facts: facts}
	p.Executable = text.Valid(facts.Text("executable"))
	p.Host = text.Valid(facts.Text("host"))
	p.Program = path.Base(cmp.Or(p.Executable, "unknown"))
	p.PID, _ = facts.Number("pid")
	start, _ := facts.Number("start")
	p.Start = time.Unix(0, start)
	p.Job = text.Valid(facts.Text("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"))
	p.Test = text.Valid(strings.TrimSpace(facts.Text("OMPTEL_TEST")))
	p.Rank, p.Ranks = Rank(facts)
	if p.Rank != NoRank {
		p.Execution = newExecution(facts)
	}
	p.Run = strings.TrimSpace(facts.Text("OMPTEL_RUN_ID"))
	if p.Run == "" {
		p.Run = p.Execution.ID
		p.NodeLocal = p.Execution.NodeLocal
	}
	if p.Run == "" {
		first, _ := facts.Number("origin_start")
		p.Run = NewRunID(time.Unix(0, first), p.Host, facts.Text("origin_pid"), facts.Text("origin_nonce"))
	}
	p.Run = text.Valid(p.Run)
	return p
}

// Family is the same for a process and its forks, and for no other.
func (p *Process) Family() string {
	fact := p.Facts.Text
	return strings.Join([]string{p.Host, fact("origin_pid"), fact("origin_start"), fact("origin_nonce")}, " ")
}

// NewRunID names a run after its first process. The nonce is random text that
// tells containers apart; journals of older versions have none.
func NewRunID(start time.Time, host, pid, nonce string) string {
	return fmt.Sprintf("%s-%s-%s%s", start.UTC().Format("20060102-150405"), ShortHost(host), pid, prefixed("-", nonce))
}

// ShortHost is a host's name without its domain, as run ids and the names of journals have it.
func ShortHost(host string) string {
	host, _, _ = strings.Cut(host, ".")
	return host
}

// prefixed is prefix and text, or nothing if there is no text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}
