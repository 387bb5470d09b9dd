package model

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"omptel/internal/journal"
)

// Rank returns the rank that a launcher's variables give, and how many there are.
// The innermost launcher comes first: srun may start Flux, and either may start
// mpirun or torchrun. tool/rank.c has the same rule.
func Rank(facts journal.Facts) (rank, ranks int) {
	number, ok := facts.Number("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID")
	size, sized := facts.Number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE")
	fallBack := func(rankName string, sizeNames ...string) {
		if !ok {
			number, ok = facts.Number(rankName)
		}
		if !sized {
			size, sized = facts.Number(sizeNames...)
		}
	}
	if underTorchrun(facts) {
		number, ok = facts.Number("RANK")
		size, _ = facts.Number("WORLD_SIZE")
	} else if underFlux(facts) {
		fallBack("FLUX_TASK_RANK", "FLUX_JOB_SIZE")
	} else if inSlurmStep(facts) {
		fallBack("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")
	}
	const most = 1 << 24
	if !ok || number < 0 || number > most {
		return NoRank, 0
	}
	return int(number), int(min(max(size, 0), most))
}

// underTorchrun does not go by RANK alone, a name that any script may use.
func underTorchrun(facts journal.Facts) bool {
	_, ranked := facts.Number("RANK")
	return ranked && facts.Text("TORCHELASTIC_RUN_ID") != ""
}

func underFlux(facts journal.Facts) bool {
	_, ranked := facts.Number("FLUX_TASK_RANK")
	return ranked && facts.Text("FLUX_JOB_ID") != ""
}

// inSlurmStep reports whether srun started the process as one of a step's
// tasks. A batch script and an interactive shell have a task number too.
// SLURM_PTY_PORT is set in such a shell, but also in the steps that are started from it.
func inSlurmStep(facts journal.Facts) bool {
	const firstSpecialStep = 0xfffffff0
	step, ok := facts.Number("SLURM_STEP_ID")
	tasks, _ := facts.Number("SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")
	return ok && step >= 0 && step < firstSpecialStep &&
		(facts.Text("SLURM_PTY_PORT") == "" || tasks > 1 && facts.Text("slurm_shell") == "0")
}

// Execution is one start of a job's ranks, as far as one rank's facts tell.
type Execution struct {
	Launcher  Launcher
	ID        string // the run's id, unless OMPTEL_RUN_ID is set
	NodeLocal bool   // only the ranks of this node have that id
	Attempt   string // not empty after a requeue or a restart; it is a part of ID
	// Node stands for the launcher's agent on this node. Should two executions have
	// the same ID, it still differs, whereas it does not between the programs of one rank.
	Node string
}

// Launcher is a kind of program that starts ranks.
type Launcher int

// The launchers.
const (
	MPICH Launcher = iota + 1
	PMIx           // Open MPI, or another that uses PMIx
	PALS
	Slurm
	Flux
	Torchrun
)

// restartCounts are the variables that count a job's attempts, each with its word in an id.
var restartCounts = []struct{ name, word string }{
	{"SLURM_RESTART_COUNT", "requeue"},
	{"TORCHELASTIC_RESTART_COUNT", "restart"},
}

// newExecution must keep the id of an older journal as it was. So whatever it adds
// to an id comes from a fact that such a journal lacks.
func newExecution(facts journal.Facts) Execution {
	var e Execution
	switch {
	case underTorchrun(facts):
		e = torchrunExecution(facts)
	case facts.Text("PALS_APID") != "":
		e = Execution{Launcher: PALS, ID: "pals-" + facts.Text("PALS_APID")}
	case facts.Text("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid") != "":
		e = pmixExecution(facts)
	case underFlux(facts):
		// A job's id is unique only in its instance of Flux, which may itself be a job.
		instance := facts.Text("FLUX_JOB_ID_PATH") + facts.Text("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID")
		e = Execution{Launcher: Flux, ID: "flux-" + facts.Text("FLUX_JOB_ID") + digest(instance)}
	case inSlurmStep(facts):
		e = Execution{Launcher: Slurm, ID: "slurm-" + slurmStep(facts)}
	default: // MPICH gives no job id, but a node's ranks are children of one proxy.
		e = Execution{Launcher: MPICH, ID: "mpi-" + parent(facts), NodeLocal: true}
	}
	for _, restarts := range restartCounts {
		if n, _ := facts.Number(restarts.name); n > 0 {
			e.Attempt += fmt.Sprint("-", restarts.word, n)
		}
	}
	e.ID += e.Attempt
	e.Node = facts.Text("host") + " " + e.Node
	return e
}

// pmixExecution adds a server's address, whose port is random, because Open MPI makes
// its namespace of a host name and a pid. Version 4 tells every rank mpirun's
// address. Version 5 tells only that of the node's server, which will do for a job on one node.
func pmixExecution(facts journal.Facts) Execution {
	server, shared := facts.Text("PMIX_SERVER_URI2"), facts.Text("OMPI_MCA_orte_hnp_uri")
	if shared == "" && onOneNode(facts, "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE") {
		shared = server
	}
	return Execution{
		Launcher: PMIx, ID: "mpi-" + facts.Text("PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid") + digest(shared),
		Node: cmp.Or(server, facts.Text("pid_space")),
	}
}

// torchrunExecution cannot rely on TORCHELASTIC_RUN_ID, which is "none" or the user's
// constant unless torchrun made it up. But each node's agent has a folder with a random name.
func torchrunExecution(facts journal.Facts) Execution {
	e := Execution{Launcher: Torchrun}
	name := facts.Text("TORCHELASTIC_RUN_ID")
	if file := facts.Text("TORCHELASTIC_ERROR_FILE"); file != "" {
		e.Node = path.Join(file, "../../..") // FOLDER/attempt_N/LOCAL_RANK/error.json
	}
	oneNode := onOneNode(facts, "LOCAL_WORLD_SIZE", "WORLD_SIZE")
	master := facts.Text("MASTER_ADDR")
	job := facts.Text("FLUX_JOB_ID") + facts.Text("PBS_JOBID", "LSB_JOBID")
	if inSlurmStep(facts) {
		job += slurmStep(facts)
	} else {
		job += facts.Text("SLURM_JOB_ID")
	}
	switch {
	case oneNode && e.Node != "":
		e.ID = name + digest(e.Node)
	case name != "none":
		e.ID = name + digest(job)
	case !oneNode && master != "":
		e.ID = master + prefixed("-", facts.Text("MASTER_PORT")) + digest(job)
	default:
		e.ID = parent(facts)
		e.NodeLocal = true
	}
	e.ID = "torch-" + e.ID
	return e
}

func slurmStep(facts journal.Facts) string {
	return facts.Text("SLURM_JOB_ID") + "." + facts.Text("SLURM_STEP_ID")
}

// parent names the process that started the rank.
func parent(facts journal.Facts) string {
	return ShortHost(facts.Text("host")) + "-" + facts.Text("launcher") + digest(facts.Text("pid_space"))
}

func onOneNode(facts journal.Facts, localSize, size string) bool {
	local := strings.TrimSpace(facts.Text(localSize))
	return local != "" && local == strings.TrimSpace(facts.Text(size))
}

// digest shortens text to a suffix for an id. No text gives no suffix.
func digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("-%x", sum[:3])
}
