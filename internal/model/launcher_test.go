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
