package e2e

import (
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

func TestMPICH(t *testing.T) {
	t.Parallel()
	ranks, dir := h.BuildRanks(t), t.TempDir()
	for name, words := range map[string][]string{
		"the library alone":       h.Traced(h.MPIRun("3", ranks)...),
		"through a wrapper":       h.Traced(h.MPIRun("3", "sh", "-c", "$0; true", ranks)...),
		"omptel run outside":      append([]string{h.Omptel, "run"}, h.MPIRun("3", ranks)...),
		"omptel run on each rank": h.MPIRun("3", h.Omptel, "run", ranks),
	} {
		// The jobs share a folder, and the newest is the one reported.
		stderr := h.Must(t, dir, words...).Stderr
		r := h.ReportOf(t, dir)
		if strings.Count(stderr, "omptel: ") != 1 || len(r.Processes) != 3 || r.Processes[2].Rank != 2 || r.Totals.Regions != 603 || len(r.Warnings) > 0 {
			t.Errorf("%s: %+v\n%s", name, r, stderr)
		}
		if i := slices.IndexFunc(r.Sites, func(s h.Site) bool { return s.Function == "nap" }); i < 0 || r.Sites[i].Imbalance.Rank != 1 {
			t.Errorf("%s: %+v", name, r.Sites)
		}
	}
	for want, flags := range map[int][]string{
		402: {"--rank", "0,2"}, 502: {"--rank", "1-2"}, 3: {"--site", "nap"}, 200: {"--rank", "1", "--site", "ranks.c:7"}, 0: {"--from", "1h"},
	} {
		if got, spans := h.ReportOf(t, dir, flags...).Totals.Regions, h.Count(h.SpansOf(t, dir, flags...)).Regions; got != want || spans != want {
			t.Errorf("%v: report has %d regions and export %d, not %d", flags, got, spans, want)
		}
	}
}

// The host plugin has four devices.
func TestRanksThatShareADevice(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	for script, shared := range map[string]bool{"$0 4 2": true, "OMP_DEFAULT_DEVICE=$PMI_RANK $0 4 2": false} {
		dir := t.TempDir()
		h.Must(t, dir, h.Traced(h.MPIRun("3", "sh", "-c", script, heat)...)...)
		report := h.Must(t, dir, h.Omptel, "report", "omptel-traces").Stdout
		if strings.Contains(report, "on device 0, while 3 of its 4 devices idle") != shared {
			t.Errorf("%s: %s", script, report)
		}
		// Some ranks' journals say nothing of the others.
		for _, chosen := range []string{"$1", "$1 $2"} {
			some := h.Must(t, dir, "sh", "-c", "set omptel-traces/*.omptel; $0 report "+chosen, h.Omptel)
			if some.Stderr != "" || strings.Contains(some.Stdout, "shared_device") {
				t.Errorf("%+v", some)
			}
		}
	}
}

// Launchers that need a cluster are played by their variables.
func TestLaunchersVariables(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	for _, variables := range []string{
		"OMPI_COMM_WORLD_RANK=# OMPI_COMM_WORLD_SIZE=3 OMPI_MCA_ess_base_jobid=77",
		"PMIX_RANK=# PMIX_NAMESPACE=prterun-node-5@1 OMPI_COMM_WORLD_SIZE=3",
		"SLURM_PROCID=# SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3",
		"PALS_RANKID=# PALS_APID=a1b2 PMI_SIZE=3",
		"SLURM_PROCID=# SLURM_JOB_ID=9 SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=3 SLURM_PTY_PORT=4000",
		"FLUX_TASK_RANK=# FLUX_JOB_ID=ƒ2 FLUX_JOB_SIZE=3",
		"RANK=# WORLD_SIZE=3 TORCHELASTIC_RUN_ID=none MASTER_ADDR=localhost MASTER_PORT=29500",
	} {
		dir := t.TempDir()
		for _, rank := range []string{"0", "2"} {
			// The shell gives each rank a parent of its own, as on two nodes.
			h.Must(t, dir, h.Traced(append(strings.Fields(strings.Replace(variables, "#", rank, 1)), "setsid", "-w", "sh", "-c", "$0 4 2; true", heat)...)...)
		}
		if r := h.ReportOf(t, dir); len(r.Processes) != 2 || !strings.Contains(strings.Join(r.Warnings, ""), "lacks 1 of its 3 ranks (1)") {
			t.Errorf("%s: %+v", variables, r)
		}
	}
	dir := t.TempDir()
	h.Must(t, dir, h.Traced("PMI_RANK=0", "PMI_SIZE=2", heat, "4", "2")...)
	h.Contains(t, strings.Join(h.ReportOf(t, dir).Warnings, ""), "OMPTEL_RUN_ID")
}
