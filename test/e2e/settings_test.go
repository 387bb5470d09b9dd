package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"omptel/internal/settings"
	h "omptel/test/harness"
)

// The library reads these variables in C, and the command in Go.
func TestLibraryAndCommandAgreeOnSettings(t *testing.T) {
	const rejected = -1
	heat := h.Build(t, "examples/heat.c")
	// Each text is tried as a count and as a time.
	for text, want := range map[string]struct {
		count int64
		time  time.Duration
	}{
		"0":                    {0, 0},
		" 7\t\n":               {7, 7 * time.Second},
		"010":                  {10, 10 * time.Second},
		"1.9":                  {1, 1900 * time.Millisecond},
		"2.":                   {2, 2 * time.Second},
		".5m":                  {500_000, 30 * time.Second},
		"2.5 K":                {2500, rejected},
		"3g":                   {3e9, rejected},
		"1T":                   {1e12, rejected},
		"250MS":                {rejected, 250 * time.Millisecond},
		"3s":                   {rejected, 3 * time.Second},
		"3 sec":                {rejected, 3 * time.Second},
		"1.5min":               {rejected, 90 * time.Second},
		"2h":                   {rejected, 2 * time.Hour},
		"4611686018427387903":  {1<<62 - 1, rejected},
		"4611686018427387904":  {rejected, rejected},
		"0000000000000000001.": {1, time.Second},
		"00000000000000000001": {rejected, rejected},
		"1,0":                  {rejected, rejected},
		"1 0":                  {rejected, rejected},
		"1h30m":                {rejected, rejected},
		"500us":                {rejected, rejected},
		"1kb":                  {rejected, rejected},
		"1\u212a":              {rejected, rejected}, // the Kelvin sign, whose lower case is k
		"1e3":                  {rejected, rejected},
		"-1":                   {rejected, rejected},
		"+1":                   {rejected, rejected},
		"1.2.3":                {rejected, rejected},
		".":                    {rejected, rejected},
	} {
		badCount, badTime := want.count == rejected, want.time == rejected
		if badCount {
			want.count = 50000
		}
		if badTime {
			want.time = 5 * time.Second
		}

		t.Setenv("OMPTEL_MAX_SPANS", text)
		t.Setenv("OMPTEL_FLUSH_TIMEOUT", text)
		if n, set, err := settings.MaxSpans(); set == badCount || (err != nil) != badCount || set && int64(n) != want.count {
			t.Errorf("%q: the command's count is %d, %v, %v", text, n, set, err)
		}
		if got := settings.FlushTimeout(); got != want.time {
			t.Errorf("%q: the command's time is %v, not %v", text, got, want.time)
		}

		dir := t.TempDir()
		log := h.Must(t, dir, h.Traced("OMPTEL_MODE=record", "OMPTEL_LOG=debug", "OMPTEL_MAX_SPANS="+text, "OMPTEL_FLUSH_TIMEOUT="+text, heat, "4", "2")...).Stderr
		facts := h.Must(t, dir, h.Omptel, "dump", "--events", "omptel-traces").Stdout
		if strings.Contains(log, "is not a count") != badCount || !strings.Contains(facts, fmt.Sprintf(`"max_spans=%d"`, want.count)) {
			t.Errorf("%q: the library's count is not %d:\n%s%.1000s", text, want.count, log, facts)
		}
		if strings.Contains(log, "is not a time") != badTime || !strings.Contains(log, fmt.Sprintf("flush_timeout is %d ns", want.time.Nanoseconds())) {
			t.Errorf("%q: the library's time is not %v:\n%s", text, want.time, log)
		}
	}
}

// setsid takes the terminal away, as srun does. The library shows its view of the rank in its
// closing line, and the command in mpi.rank.
func TestLibraryAndCommandAgreeOnRanks(t *testing.T) {
	t.Parallel()
	const none = ""
	heat := h.Build(t, "examples/heat.c")
	for variables, want := range map[string]string{
		"":                                   none,
		"OMPI_COMM_WORLD_RANK=0":             "0",
		"OMPI_COMM_WORLD_RANK=2":             "2",
		"PMI_RANK=3":                         "3",
		"PMIX_RANK=4":                        "4",
		"PALS_RANKID=5":                      "5",
		"OMPI_COMM_WORLD_RANK=0,PMI_RANK=1":  "0",
		"OMPI_COMM_WORLD_RANK=,PMI_RANK=1":   "1",
		"OMPI_COMM_WORLD_RANK=no,PMI_RANK=1": none,
		"PMI_RANK= 6 ":                       "6",
		"PMI_RANK= ":                         none,
		"PMI_RANK=2x":                        none,
		"PMI_RANK=-1":                        none,
		"PMI_RANK=16777216":                  "16777216",
		"PMI_RANK=16777217":                  none,

		"FLUX_JOB_ID=f2,FLUX_TASK_RANK=0":                                "0",
		"FLUX_JOB_ID=f2,FLUX_TASK_RANK=2,SLURM_PROCID=0,SLURM_STEP_ID=0": "2",
		"FLUX_JOB_ID=f2,FLUX_TASK_RANK=0,PMI_RANK=1":                     "1",
		"FLUX_JOB_ID=f2,SLURM_PROCID=0,SLURM_STEP_ID=0":                  "0",
		"FLUX_TASK_RANK=1":                                            none,
		"RANK=1,WORLD_SIZE=2":                                         none,
		"TORCHELASTIC_RUN_ID=none":                                    none,
		"TORCHELASTIC_RUN_ID=none,RANK=0,PMI_RANK=1":                  "0",
		"TORCHELASTIC_RUN_ID=none,RANK=no,PMI_RANK=1":                 "1",
		"TORCHELASTIC_RUN_ID=a,RANK=3,SLURM_PROCID=0,SLURM_STEP_ID=0": "3",

		"SLURM_PTY_PORT=1,SLURM_PROCID=0,SLURM_STEP_ID=1,SLURM_STEP_NUM_TASKS=2":                "0",
		"SLURM_PTY_PORT=1,SLURM_PROCID=1,SLURM_STEP_ID=1,SLURM_NTASKS=2":                        "1",
		"SLURM_PTY_PORT=1,SLURM_PROCID=0,SLURM_STEP_ID=0,SLURM_STEP_NUM_TASKS=1,SLURM_NTASKS=2": none,
		"SLURM_PTY_PORT=1,SLURM_PROCID=0,SLURM_STEP_ID=4294967290,SLURM_NTASKS=2":               none,

		"SLURM_PROCID=0":                                               none,
		"SLURM_PROCID=1":                                               none,
		"SLURM_PROCID=0,SLURM_STEP_ID=0":                               "0",
		"SLURM_PROCID=1,SLURM_STEP_ID=7":                               "1",
		"SLURM_PROCID=1,SLURM_STEP_ID=batch":                           none,
		"SLURM_PROCID=1,SLURM_STEP_ID=-5":                              none,
		"SLURM_PROCID=1,SLURM_STEP_ID=4294967290":                      none,
		"SLURM_PROCID=1,SLURM_STEP_ID=0,SLURM_PTY_PORT=1":              none,
		"SLURM_PROCID=1,SLURM_STEP_ID=0,PMI_RANK=0":                    "0",
		"SLURM_PROCID=1,SLURM_STEP_ID=0,PMI_RANK=no":                   "1",
		"SLURM_PROCID=1,SLURM_STEP_ID=0,PMI_RANK=-1":                   none,
		"SLURM_PROCID=1,SLURM_STEP_ID=0,PMI_RANK=99999999999999999999": "1",
	} {
		dir := t.TempDir()
		words := strings.FieldsFunc(variables, func(r rune) bool { return r == ',' })
		line := h.Must(t, dir, h.Traced(slices.Concat(words, []string{"OMPTEL_MODE=record", "setsid", "-w", heat, "4", "2"})...)...).Stderr
		line = strings.TrimSpace(line)
		agrees := line == "" // ranks after the first are silent
		switch want {
		case none:
			agrees = filepath.Ext(line) == ".omptel"
		case "0":
			agrees = filepath.Base(line) == "omptel-traces"
		}
		if !agrees {
			t.Errorf("%q: for rank %q the library says %q", variables, want, line)
		}
		if got := h.SpansOf(t, dir)[0].Resource.Text("mpi.rank"); got != want {
			t.Errorf("%q: the command gives rank %q, not %q", variables, got, want)
		}
	}
}
