package runs_test

import (
	"strings"
	"testing"

	"omptel/internal/cli/runs"
)

func TestRepeatedRanks(t *testing.T) {
	const (
		step = " SLURM_JOB_ID=1 SLURM_PROCID=0 SLURM_STEP_ID="
		pmix = " PMIX_RANK=0 PMIX_NAMESPACE=n PMIX_SERVER_URI2="
	)
	for _, c := range []struct {
		name, first, second string
		recorded, doubled   bool
		cause               string
	}{
		{"a fork", step + "0", step + "0 origin_pid=1", false, false, ""},
		{"no ranks", "", "", false, false, ""},
		{"a rank's script", step + "0", step + "0", false, false, "several programs"},
		{"jobs under omptel run", step + "0", step + "1", true, false, "several jobs"},
		{"jobs of two programs", step + "0", step + "1 executable=other", false, false, "several jobs"},
		{"an id used twice", step + "0", step + "1", false, true, "separate executions"},
		{"a namespace used twice", pmix + "port1", pmix + "port2", false, true, "separate executions"},
		{"a requeue", step + "0", step + "0 SLURM_RESTART_COUNT=1", true, true, "separate executions"},
	} {
		files := []string{"journal a r 1 " + c.first + " origin_pid=1", "journal b r 2 " + c.second + " origin_pid=2"}
		if c.recorded {
			files = append(files, "record r 1")
		}
		enterFolder(t, files...)
		found, err := runs.Find(".")
		if err != nil {
			t.Fatal(err)
		}
		if message, doubled := found.Runs[0].RepeatedRanks(); doubled != c.doubled || !strings.Contains(message, c.cause) || (message == "") != (c.cause == "") {
			t.Errorf("%s: %t, %q", c.name, doubled, message)
		}
	}
}
