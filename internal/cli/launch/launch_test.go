package launch_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"omptel/internal/cli/launch"
)

func TestStatusIsThatOfAShell(t *testing.T) {
	notExecutable := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(notExecutable, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		command []string
		status  int
		signal  syscall.Signal
		started bool
	}{
		{[]string{"true"}, 0, 0, true},
		{[]string{"sh", "-c", "exit 3"}, 3, 0, true},
		{[]string{"sh", "-c", "exit 137"}, 137, 0, true},
		{[]string{"sh", "-c", "kill -KILL $$"}, 137, syscall.SIGKILL, true},
		{[]string{notExecutable}, 126, 0, false},
		{[]string{notExecutable + ".absent"}, 127, 0, false},
		{[]string{"no-such-program"}, 127, 0, false},
	} {
		exit, err := launch.Run(c.command, nil, nil, io.Discard, io.Discard)
		if exit.Status != c.status || exit.Signal != c.signal || (err == nil) != c.started {
			t.Errorf("%q: got %+v, %v; want status %d and signal %d", c.command, exit, err, c.status, c.signal)
		}
		if err != nil && !strings.Contains(err.Error(), c.command[0]) {
			t.Errorf("%q does not name the program", err)
		}
	}
}

func TestProgramGetsVariablesAndStreams(t *testing.T) {
	t.Setenv("KEPT", "kept")
	t.Setenv("REPLACED", "old")
	var stdout, stderr strings.Builder
	command := []string{"sh", "-c", `cat; echo "$KEPT $REPLACED $1" >&2`, "sh", "two  words"}
	_, err := launch.Run(command, []string{"REPLACED=new"}, strings.NewReader("input"), &stdout, &stderr)
	if err != nil || stdout.String() != "input" || stderr.String() != "kept new two  words\n" {
		t.Errorf("got %q and %q, %v", &stdout, &stderr, err)
	}
}

func TestMissingLibraryIsNamed(t *testing.T) {
	if _, err := launch.Preload(nil, "libabsent.so"); err == nil || !strings.Contains(err.Error(), "/lib/libabsent.so is missing") {
		t.Errorf("got %v", err)
	}
}
