package runs

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"omptel/internal/model"
)

// Warnings describes the ranks that are missing, and those that appear more than once.
func (r *Run) Warnings() []string {
	repeated, _ := r.RepeatedRanks()
	warnings := []string{repeated}
	if r.LacksRanks() {
		warnings = []string{r.MissingRanks(), repeated}
	}
	return slices.DeleteFunc(warnings, func(warning string) bool { return warning == "" })
}

// LacksRanks reports whether ranks are missing that the user has not left out, as by naming one journal.
func (r *Run) LacksRanks() bool { return !r.picked && r.MissingRanks() != "" }

// MissingRanks describes the ranks that a job had and that left no journal, and how to get them; or is "".
func (r *Run) MissingRanks() string {
	var largest *model.Process
	present := map[int]bool{}
	for _, j := range r.Journals {
		present[j.Rank] = true
		if largest == nil || j.Ranks > largest.Ranks {
			largest = j.Process
		}
	}
	if largest == nil {
		return ""
	}
	var missing []int
	for rank := range largest.Ranks {
		if !present[rank] {
			missing = append(missing, rank)
		}
	}
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("run %s lacks %d of its %d ranks (%s); %s",
		r.ID, len(missing), largest.Ranks, listRanks(missing), adviceFor(largest))
}

// adviceFor says how to get the journals of a process's fellow ranks.
func adviceFor(p *model.Process) string {
	advice := "each rank must use OpenMP, get OMP_TOOL_LIBRARIES, and write to an OMPTEL_OUTPUT that all nodes see"
	switch {
	case p.NodeLocal:
		return "the launcher gives no job id, " +
			"so ranks on other nodes form runs of their own unless all have the same OMPTEL_RUN_ID"
	case p.Facts.Text("OMPI_COMM_WORLD_RANK") != "":
		advice += "; Open MPI passes variables to other nodes under omptel run -- mpirun, " +
			"or with -x OMP_TOOL_LIBRARIES -x OMPTEL_OUTPUT"
		if p.Facts.Text("OMPTEL_RUN_ID") != "" {
			advice += " -x OMPTEL_RUN_ID"
		}
	case p.Execution.Launcher == model.Slurm:
		advice += "; srun passes the variables on unless --export or SLURM_EXPORT_ENV limits them"
	}
	return advice
}

// RepeatedRanks describes the ranks that more than one process had, forks aside, or is "".
// That is in order for the programs of a rank's script, and for the jobs under one
// omptel run. Otherwise the run holds one job twice, and its counts are doubled.
func (r *Run) RepeatedRanks() (message string, doubled bool) {
	type work struct {
		rank       int
		executable string
	}
	oneExecution := !r.Reused && (r.recorded || generatedID.MatchString(r.ID))
	firstOfRank, firstOfWork := map[int]Journal{}, map[work]Journal{}
	var repeated []int
	severalJobs := false
	for _, j := range r.Journals {
		if j.Rank == model.NoRank {
			continue
		}
		first := firstAt(firstOfRank, j.Rank, j)
		if j.Family() == first.Family() {
			continue
		}
		repeated = append(repeated, j.Rank)
		severalJobs = severalJobs || j.Execution != first.Execution
		firstAt(firstOfWork, work{first.Rank, first.Executable}, first)
		same := firstAt(firstOfWork, work{j.Rank, j.Executable}, j)
		requeued := j.Execution.Attempt != same.Execution.Attempt
		doubled = doubled || requeued || j.Execution != same.Execution && !oneExecution
	}
	if len(repeated) == 0 {
		return r.requeued()
	}
	cause := "each started several programs"
	if doubled {
		cause = "separate executions of one program have the same id"
	} else if severalJobs {
		cause = "it holds several jobs"
	}
	repeated = slices.Compact(repeated)
	return fmt.Sprintf("run %s has %d of its ranks (%s) more than once, because %s; their counts are added up",
		r.ID, len(repeated), listRanks(repeated), cause), doubled
}

// requeued is RepeatedRanks for a batch script that starts no ranks, and fixes its run's id.
func (r *Run) requeued() (message string, doubled bool) {
	attempt := func(j Journal) string { return cmp.Or(j.Facts.Text("SLURM_RESTART_COUNT"), "0") }
	firstOfJob := map[string]Journal{}
	for _, j := range r.Journals {
		if attempt(firstAt(firstOfJob, j.Job, j)) != attempt(j) {
			const format = "run %s holds the requeued job %s more than once; its counts are added up"
			return fmt.Sprintf(format, r.ID, j.Job), true
		}
	}
	return "", false
}

// firstAt returns the journal that came first with a key, which may be j.
func firstAt[K comparable](first map[K]Journal, key K, j Journal) Journal {
	if _, ok := first[key]; !ok {
		first[key] = j
	}
	return first[key]
}

// ListRanks names the ranks that have journals. A process without a rank counts as 0.
func (r *Run) ListRanks() string {
	var ranks []int
	for _, j := range r.Journals {
		ranks = append(ranks, max(j.Rank, 0))
	}
	ranks = slices.Compact(ranks)
	if len(ranks) > 2 && ranks[len(ranks)-1]-ranks[0] == len(ranks)-1 {
		return fmt.Sprintf("%d-%d", ranks[0], ranks[len(ranks)-1])
	}
	return listRanks(ranks)
}

func listRanks(ranks []int) string {
	const most = 8
	var words []string
	for _, rank := range ranks[:min(len(ranks), most)] {
		words = append(words, strconv.Itoa(rank))
	}
	if len(ranks) > most {
		words = append(words, "…")
	}
	return strings.Join(words, ", ")
}

// IsOneOfSeveralRanks reports whether a launcher started this command as a part of a larger job.
func IsOneOfSeveralRanks() bool {
	shell := "slurm_shell=0"
	if inSlurmShell() {
		shell = "slurm_shell=1"
	}
	rank, ranks := model.Rank(append([]string{shell}, os.Environ()...))
	return rank != model.NoRank && ranks != 1
}

// inSlurmShell is in_slurm_shell of tool/rank.c, for this command.
func inSlurmShell() bool {
	task := strings.TrimSpace(os.Getenv("SLURM_TASK_PID"))
	if task == strconv.Itoa(os.Getpid()) {
		return false
	}
	stat, err := os.ReadFile("/proc/" + task + "/stat")
	if task == "" || err != nil {
		stat, _ = os.ReadFile("/proc/self/stat")
	}
	const terminal = 4
	return statField(stat, terminal) != "0"
}
