package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// manyKernels is a program of about twelve lines for each array. One loop repeats all their kernels.
func manyKernels(arrays int) string {
	var functions, before, steps, after strings.Builder
	for i := range arrays {
		fmt.Fprintf(&functions, "static void step%d(long *a, int n) {\n  int half = n / 2;\n"+
			"#pragma omp target map(tofrom: a[0:n])\n  for (int i = 0; i < half; i++)\n    a[i] += %d;\n}\n\n", i, i)
		fmt.Fprintf(&before, "  long *u%d = calloc(n, sizeof(long));\n", i)
		fmt.Fprintf(&steps, "    step%d(u%[1]d, n);\n    if (argc > 1)\n      printf(\"%%ld\\n\", u%[1]d[0]);\n", i)
		fmt.Fprintf(&after, "  sum += u%d[1];\n", i)
	}
	return fmt.Sprintf("#include <stdio.h>\n#include <stdlib.h>\n%sint main(int argc, char **argv) {\n  int n = 64;\n  long sum = 0;\n"+
		"%s  for (int t = 0; t < 3; t++) {\n%s  }\n%s  printf(\"%%ld\\n\", sum);\n}\n", &functions, &before, &steps, &after)
}

// fix counts the builds of omptel fix, and holds its own time against the length of the source.
func (b *bench) fix() {
	const few, many = 250, 2500
	small, _ := b.fixOnce(few)
	large, builds := b.fixOnce(many)
	b.atMost("`fix` when the first plan passes: builds, each with one run", "%.0f", single(float64(builds)), 4)
	b.atMost("Its own CPU time for 30,000 lines", "%.1f s", single(large.Seconds()), 0)
	b.atMost("That against 3,000 lines", "%.1f ×", single(large.Seconds()/small.Seconds()), 1.5*many/few)
}

func (b *bench) fixOnce(arrays int) (own time.Duration, builds int) {
	dir, log := filepath.Join(b.dir, fmt.Sprint("fix", arrays)), filepath.Join(b.dir, fmt.Sprint("builds", arrays))
	check(os.MkdirAll(dir, 0o777))
	check(os.WriteFile(filepath.Join(dir, "many.c"), []byte(manyKernels(arrays)), 0o666))
	build := fmt.Sprintf("echo >> %q && %q -g -O0 many.c -o many", log, must(filepath.Abs("scripts/offload-cc")))
	cmd := exec.Command(b.current.command, "fix", "--build", build, "--", "./many")
	var patch, said strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &patch, &said
	check(cmd.Start())
	own = ownTime(cmd.Process.Pid)
	if err := cmd.Wait(); err != nil || !strings.Contains(patch.String(), fmt.Sprintf("u%d[0:n]", arrays-1)) {
		check(fmt.Errorf("omptel fix has made no patch (%w):\n%s", err, &said))
	}
	return own, len(must(os.ReadFile(log)))
}

// ownTime waits for a process to end, and returns its CPU time without that of its children.
func ownTime(pid int) time.Duration {
	check(unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), syscall.WEXITED|syscall.WNOWAIT, nil))
	_, afterName, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	fields := strings.Fields(afterName)
	const user, system, tick = 11, 12, 10 * time.Millisecond
	return time.Duration(must(strconv.Atoi(fields[user]))+must(strconv.Atoi(fields[system]))) * tick
}
