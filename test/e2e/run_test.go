package e2e

import (
	"bufio"
	"syscall"
	"testing"

	h "omptel/test/harness"
)

func TestRunEndsAsTheProgramDid(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if r := h.Run(t, dir, h.Omptel, "run", "sh", "-c", "echo out; exit 7"); r.Status != 7 || r.Stdout != "out\n" {
		t.Errorf("%+v", r)
	}
	if r := h.Run(t, dir, h.Omptel, "run", "--", "./absent"); r.Status != 127 {
		t.Errorf("%+v", r)
	}
	cmd := h.Command(t, dir, h.Omptel, "run", "--", "sh", "-c", "kill -SEGV $$")
	_ = cmd.Run()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGSEGV {
		t.Errorf("ended with %v", cmd.ProcessState)
	}

	cmd = h.Command(t, dir, h.Omptel, "run", "--", "sh", "-c", "trap 'exit 9' USR1; echo ready; while :; do sleep 0.01; done")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(out).ReadString('\n')
	_ = cmd.Process.Signal(syscall.SIGUSR1)
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 9 {
		t.Errorf("the signal was not passed on: %v", cmd.ProcessState)
	}
}

func TestAnOlderTraceIsNotTakenForTheNewest(t *testing.T) {
	t.Parallel()
	dir, heat := t.TempDir(), h.Build(t, "examples/heat.c")
	h.Must(t, dir, "OMPTEL_RUN_ID=first", h.Omptel, "run", heat, "4", "2")
	h.Must(t, dir, h.Omptel, "run", "sh", "-c", heat+" 4 4; "+heat+" 4 6")
	for regions, flags := range map[int][]string{10: nil, 2: {"--run", "first"}, 12: {"--all"}} {
		if got := h.ReportOf(t, dir, flags...).Totals.Regions; got != regions {
			t.Errorf("%v gave %d regions, not %d", flags, got, regions)
		}
	}
	h.Contains(t, h.Must(t, dir, "OMPTEL_RUN_ID=first", h.Omptel, "run", "true").Stderr, "left no trace", "was used before")
	h.Must(t, dir, h.Omptel, "run", "true")
	if r := h.Run(t, dir, h.Omptel, "report", "omptel-traces"); r.Status != 2 || r.Stdout != "" {
		t.Errorf("%+v", r)
	}
}
