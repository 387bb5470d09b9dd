package model

import (
	"strings"

	"omptel/internal/journal"
)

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
