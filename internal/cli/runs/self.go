package runs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"omptel/internal/model"
)

// NewRankOutcome is NewOutcome for a command that is one rank of a job. It works out the run's id
// from the facts that tool/journal_facts.c would record, for the case that the program leaves no journal.
func NewRankOutcome(program string) *Outcome {
	host, _ := os.Hostname()
	facts := []string{"host=" + host, "launcher=" + launcher(), "pid_space=" + thisPIDSpace(), "slurm_shell=0"}
	self := model.NewProcess("", append(facts, os.Environ()...))
	o := NewOutcome(self.Run, program)
	o.Rank = &self.Rank
	return o
}

// launcher is find_launcher of tool/journal_facts.c, for a child of this command.
func launcher() string {
	pid := os.Getpid()
	if socket, err := strconv.Atoi(os.Getenv("PMI_FD")); err == nil {
		if peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil && peer.Pid != 0 {
			pid = int(peer.Pid)
		}
	}
	return fmt.Sprintf("%d-%s", pid, startTime(pid))
}

// pidSpace is find_pid_space of tool/journal_facts.c.
func pidSpace() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	var namespace unix.Stat_t
	_ = unix.Stat("/proc/self/ns/pid", &namespace)
	return fmt.Sprintf("%s-%d-%s", strings.TrimSpace(string(boot)), namespace.Ino, startTime(1))
}

func startTime(pid int) string {
	ticks, _ := startOf(strconv.Itoa(pid))
	return ticks
}

// statField returns a field of /proc/PID/stat, counted from the one after the program's name, or "0" if there is none.
func statField(stat []byte, index int) string {
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > index {
		return fields[index]
	}
	return "0"
}
