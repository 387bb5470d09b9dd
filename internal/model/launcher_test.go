package model_test

import (
	"strings"
	"testing"

	"omptel/internal/model"
)

func TestRankAndRunFromFacts(t *testing.T) {
	const (
		common = " host=node1.cluster launcher=40 origin_pid=7 origin_start=86461000000000"
		step   = " SLURM_JOB_ID=12 SLURM_STEP_ID=3 SLURM_PROCID=5 SLURM_NTASKS=8"
		alone  = "19700102-000101-node1-7"
		none   = model.NoRank
	)
	for _, c := range []struct {
		name, facts string
		rank, ranks int
		run         string
		nodeLocal   bool
	}{
		{"no launcher", "", none, 0, alone, false},
		{"MPICH", "PMI_RANK=0 PMI_SIZE=4", 0, 4, "mpi-node1-40", true},
		{"Open MPI 4", "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 OMPI_MCA_ess_base_jobid=99", 1, 2, "mpi-99", false},
		{"PMIx", "PMIX_RANK=3 PMIX_NAMESPACE=prte@1", 3, 0, "mpi-prte@1", false},
		{"PALS", "PALS_RANKID=2 PALS_APID=ab PMIX_NAMESPACE=x", 2, 0, "pals-ab", false},
		{"srun", step, 5, 8, "slurm-12.3", false},
		{"srun with part of the job", "SLURM_STEP_NUM_TASKS=6" + step, 5, 6, "slurm-12.3", false},
		{"mpirun inside a step", "PMI_RANK=9 PMI_SIZE=16" + step, 9, 16, "slurm-12.3", false},
		{"batch script", "SLURM_JOB_ID=12 SLURM_PROCID=0 SLURM_NTASKS=8", none, 0, alone, false},
		{"shell of salloc", "SLURM_JOB_ID=12 SLURM_STEP_ID=4294967290 SLURM_PROCID=0", none, 0, alone, false},
		{"srun from a shell", "SLURM_PTY_PORT=1 slurm_shell=0" + step, 5, 8, "slurm-12.3", false},
		{"shell of srun --pty", "SLURM_PTY_PORT=1 slurm_shell=1" + step, none, 0, alone, false},
		{"older journal from a shell", "SLURM_PTY_PORT=1" + step, none, 0, alone, false},
		{"requeued", "SLURM_RESTART_COUNT=2" + step, 5, 8, "slurm-12.3-requeue2", false},
		{"Flux", "FLUX_JOB_ID=f2 FLUX_TASK_RANK=1 FLUX_JOB_SIZE=3", 1, 3, "flux-f2", false},
		{"older journal from Flux", "FLUX_JOB_ID=f2 PMI_RANK=1 PMI_SIZE=3", 1, 3, "mpi-node1-40", true},
		{"torchrun", "TORCHELASTIC_RUN_ID=ab RANK=1 WORLD_SIZE=3", 1, 3, "torch-ab", false},
		{"torchrun without an id", "TORCHELASTIC_RUN_ID=none RANK=1 WORLD_SIZE=3 MASTER_ADDR=n MASTER_PORT=9", 1, 3, "torch-n-9", false},
		{"RANK alone", "RANK=1 WORLD_SIZE=3", none, 0, alone, false},
		{"with a nonce", "origin_nonce=abc123", none, 0, alone + "-abc123", false},
		{"user's id", "OMPTEL_RUN_ID=mine PMI_RANK=1 PMI_SIZE=2", 1, 2, "mine", false},
		{"empty id", "OMPTEL_RUN_ID=", none, 0, alone, false},
		{"id that is not UTF-8", "OMPTEL_RUN_ID=a\xff", none, 0, "a\uFFFD", false},
		{"rank that is no number", "PMI_RANK=one PMI_SIZE=2", none, 0, alone, false},
		{"negative rank", "PMI_RANK=-2", none, 0, alone, false},
		{"absurd rank", "PMI_RANK=99999999999", none, 0, alone, false},
		{"negative size", "PMI_RANK=1 PMI_SIZE=-4", 1, 0, "mpi-node1-40", true},
	} {
		p := model.NewProcess("a.omptel", strings.Fields(c.facts+common))
		if p.Rank != c.rank || p.Ranks != c.ranks || p.NodeLocal != c.nodeLocal || p.Run != c.run {
			t.Errorf("%s: got rank %d of %d in %q (node-local: %t), want %d of %d in %q (%t)",
				c.name, p.Rank, p.Ranks, p.Run, p.NodeLocal, c.rank, c.ranks, c.run, c.nodeLocal)
		}
	}
}

func TestRanksShareAnIDAndExecutionsDoNot(t *testing.T) {
	const (
		openMPI = "OMPI_COMM_WORLD_RANK=# OMPI_COMM_WORLD_SIZE=2 PMIX_NAMESPACE=prterun-c-1@1 launcher=# "
		flux    = "FLUX_JOB_ID=f2 FLUX_TASK_RANK=# FLUX_JOB_SIZE=2 host=n# "
		torch   = "TORCHELASTIC_RUN_ID=none RANK=# WORLD_SIZE=2 MASTER_ADDR=n0 MASTER_PORT=29500 launcher=# "
	)
	// # is the rank, and % the execution.
	for _, facts := range []string{
		"PMI_RANK=# host=c launcher=7-100 pid_space=%",
		openMPI + "OMPI_COMM_WORLD_LOCAL_SIZE=2 PMIX_SERVER_URI2=port%",
		openMPI + "OMPI_COMM_WORLD_LOCAL_SIZE=1 PMIX_SERVER_URI2=port# OMPI_MCA_orte_hnp_uri=port%",
		openMPI + "OMPI_COMM_WORLD_LOCAL_SIZE=1 PMIX_SERVER_URI2=port# SLURM_RESTART_COUNT=%",
		flux + "FLUX_JOB_ID_PATH=/f%/f2",
		flux + "PMI_RANK=# SLURM_JOB_ID=% SLURM_STEP_ID=0 SLURM_PROCID=0",
		torch + "LOCAL_WORLD_SIZE=2 TORCHELASTIC_ERROR_FILE=/tmp/torchelastic_%/none_x/attempt_0/#/error.json",
		torch + "LOCAL_WORLD_SIZE=1 TORCHELASTIC_ERROR_FILE=/tmp/torchelastic_#/none_x/attempt_0/0/error.json TORCHELASTIC_RESTART_COUNT=%",
		torch + "LOCAL_WORLD_SIZE=1 SLURM_JOB_ID=4 SLURM_STEP_ID=% SLURM_PROCID=#",
	} {
		id := func(rank, execution string) string {
			return model.NewProcess("a.omptel", strings.Fields(strings.NewReplacer("#", rank, "%", execution).Replace(facts))).Run
		}
		if id("0", "0") != id("1", "0") || id("0", "1") != id("1", "1") || id("0", "0") == id("0", "1") {
			t.Errorf("%s: one execution has %s and %s, the other %s and %s", facts, id("0", "0"), id("1", "0"), id("0", "1"), id("1", "1"))
		}
	}
}
