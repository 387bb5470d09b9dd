package e2e

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	h "omptel/test/harness"
)

// startInGroup starts omptel run as the leader of a process group, and waits for the program's first line.
func startInGroup(t *testing.T, words ...string) (pid int, out *bufio.Reader) {
	cmd := h.Command(t, t.TempDir(), words...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	out = bufio.NewReader(pipe)
	if line, _ := out.ReadString('\n'); line != "ready\n" {
		t.Fatalf("got %q", line)
	}
	return cmd.Process.Pid, out
}

func TestEachSignalArrivesOnce(t *testing.T) {
	t.Parallel()
	program := h.Build(t, "test/e2e/testdata/signals.c")
	for name, words := range map[string][]string{
		"plain":              {h.Omptel, "run", program},
		"in a group apart":   {h.Omptel, "run", "setsid", program},
		"blocked beforehand": {"env", "--block-signal=USR1,TERM", h.Omptel, "run", program},
	} {
		pid, out := startInGroup(t, words...)
		for _, step := range []struct{ to, signal int }{{-pid, 40}, {pid, 41}, {-pid, 2}, {pid, 10}, {pid, 15}} {
			_ = syscall.Kill(step.to, syscall.Signal(step.signal))
			if line, _ := out.ReadString('\n'); line != fmt.Sprintln(step.signal) {
				t.Fatalf("%s: after signal %d came %q", name, step.signal, line)
			}
		}
	}
}

func TestSIGKILLEndsTheProgram(t *testing.T) {
	t.Parallel()
	for script, sign := range map[string]int{"sleep 3000 & echo ready; wait": -1, "echo ready; exec sleep 3000": 1} {
		pid, out := startInGroup(t, h.Omptel, "run", "sh", "-c", script)
		_ = syscall.Kill(sign*pid, syscall.SIGKILL)
		// The pipe ends when no process has it any more.
		if rest, err := io.ReadAll(out); err != nil || len(rest) > 0 {
			t.Errorf("%s: %q, %v", script, rest, err)
		}
	}
}

func TestIgnoredAndBlockedSignalsAreInherited(t *testing.T) {
	t.Parallel()
	show := []string{"grep", "^Sig[BI]", "/proc/self/status"}
	for _, flags := range []string{
		"--default-signal", "--ignore-signal", "--block-signal", "--ignore-signal=PIPE,TERM,CHLD --block-signal=INT,URG,40",
	} {
		env := strings.Fields("env " + flags)
		want := h.Must(t, "", append(env, show...)...).Stdout
		if got := h.Must(t, t.TempDir(), append(append(env, h.Omptel, "run"), show...)...).Stdout; got != want {
			t.Errorf("%s: got\n%swant\n%s", flags, got, want)
		}
	}
	if r := h.Run(t, t.TempDir(), "nohup", h.Omptel, "run", "./absent"); r.Status != 127 {
		t.Errorf("%+v", r)
	}
}

func TestTerminalKeysReachTheJob(t *testing.T) {
	t.Parallel()
	h.Contains(t, h.Must(t, t.TempDir(), "python3", h.Path("test/e2e/testdata/terminal.py"), h.Omptel).Stdout, "stopped by 20\nended by 2\n")
}

// Without cat, omptel cannot see whether a signal went to the whole group, and goes by the terminal.
func TestTerminalKeysReachTheJobWithoutCat(t *testing.T) {
	t.Parallel()
	script := `mount --bind /dev/null /bin/cat && python3 "$0" "$1"`
	words := append(unshared(t, "--mount"), "sh", "-c", script, h.Path("test/e2e/testdata/terminal.py"), h.Omptel)
	h.Contains(t, h.Must(t, t.TempDir(), words...).Stdout, "stopped by 20\nended by 2\n")
}
