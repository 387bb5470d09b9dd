// Package origin interprets a journal's facts: which program this was, in which
// run, and as which rank. It imports the journal and text.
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

// Process identifies a traced process.
type Process struct {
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

// Of reads the facts.
func Of(facts journal.Facts) Process {
	p := Process{Executable: text.Valid(facts.Text("executable")), Host: text.Valid(facts.Text("host"))}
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

// inSlurmStep reports whether srun started the process as one of a step's
// tasks. A batch script and an interactive shell have a task number too.
func inSlurmStep(facts journal.Facts) bool {
	const firstSpecialStep = 0xfffffff0
	step, ok := facts.Number("SLURM_STEP_ID")
	return ok && step >= 0 && step < firstSpecialStep && facts.Text("SLURM_PTY_PORT") == ""
}

// Rank returns the rank that a launcher's variables give, and how many there are.
func Rank(facts journal.Facts) (rank, ranks int) {
	number, ok := facts.Number("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID")
	size, sized := facts.Number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE")
	if inSlurmStep(facts) {
		if !ok {
			number, ok = facts.Number("SLURM_PROCID")
		}
		if !sized {
			size, _ = facts.Number("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")
		}
	}
	const most = 1 << 24
	if !ok || number < 0 || number > most {
		return NoRank, 0
	}
	return int(number), int(min(max(size, 0), most))
}

func launcherRun(facts journal.Facts) (id string, nodeLocal bool) {
	if rank, _ := Rank(facts); rank == NoRank {
		return "", false
	}
	switch {
	case facts.Text("PALS_APID") != "":
		return "pals-" + facts.Text("PALS_APID"), false
	case facts.Text("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid") != "":
		return "mpi-" + facts.Text("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"), false
	case inSlurmStep(facts):
		return "slurm-" + facts.Text("SLURM_JOB_ID") + "." + facts.Text("SLURM_STEP_ID"), false
	}
	// MPICH gives no job id, but a node's ranks are children of one proxy.
	host, _, _ := strings.Cut(facts.Text("host"), ".")
	return "mpi-" + host + "-" + facts.Text("launcher"), true
}
