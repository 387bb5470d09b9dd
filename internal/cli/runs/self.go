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

// This file repeats some facts of tool/journal_facts.c, because a program that never loads the tool records
// none, and omptel run must still say which run it was of. TestTheCommandAndTheRecorderAgree holds the two together.

// NewRankExitRecord is NewExitRecord for a command that is one rank of a job, whose launcher decides the run's id.
func NewRankExitRecord(program string) *ExitRecord {
	self := thisProcess()
	e := NewExitRecord(self.Run, program)
	e.Rank = &self.Rank
	return e
}

// thisProcess is what the recorder would say of a child of this command, as far as that tells its run and its test.
func thisProcess() *model.Process {
	facts := []string{"host=" + thisHost(), "launcher=" + launcher(), "pid_space=" + thisPIDSpace(), "slurm_shell=0"}
	return model.NewProcess("", append(facts, os.Environ()...))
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
