package e2e

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "omptel/test/harness"
)

var reruns = flag.Int("reruns", 2, "runs with random delays of each program in TestNoScheduleRaisesAnAlarm; above 2, it also tries every pair of forced timings")

var runFlags = flag.String("run-flags", "", "flags of omptel run in TestNoScheduleRaisesAnAlarm, such as --no-names")

const schedulesSource = "test/e2e/testdata/schedules.c"

// timedRun is one run of schedules.c, as a trace and as a baseline file.
type timedRun struct{ name, dir, file string }

func runTimed(t *testing.T, flags []string, program string, args ...string) timedRun {
	dir := t.TempDir()
	h.Must(t, dir, slices.Concat([]string{h.Omptel, "run", "-q"}, flags, []string{program}, args)...)
	return timedRun{strings.Join(slices.Concat(flags, args), " "), dir, baselineOf(t, dir)}
}

func expectNoAlarm(t *testing.T, name, base, next string) {
	t.Helper()
	r := h.Run(t, t.TempDir(), h.Omptel, "diff", "--format", "json", base, next)
	if r.Status != 0 {
		t.Errorf("%s: status %d: %s%s", name, r.Status, r.Stdout, r.Stderr)
	} else if v := h.Decode[verdict](t, r.Stdout); len(v.Improvements)+len(v.Moved) > 0 || v.Update != "" {
		t.Errorf("%s: %s", name, r.Stdout)
	}
}

func TestNoScheduleRaisesAnAlarm(t *testing.T) {
	t.Parallel()
	program := h.Build(t, schedulesSource)
	all := []string{"first_covers", "second_covers", "first_before", "second_before", "first_leads", "second_leads"}
	for parties, timings := range map[string][]string{
		"threads": all, "data": all[:4], "pthread": all, "nowait": all[:3], "private": all[:3], "loop": all[:2],
	} {
		if *reruns > 2 {
			timings = all
		}
		t.Run(parties, func(t *testing.T) {
			t.Parallel()
			var forced []timedRun
			for _, timing := range timings {
				forced = append(forced, runTimed(t, strings.Fields(*runFlags), program, parties, timing))
			}
			for i, base := range forced {
				for j, next := range forced {
					name := base.name + ", then " + next.name
					// The timings in which one party covers the other come first, and hide the most.
					if i != j && (min(i, j) < 2 || *reruns > 2) {
						expectNoAlarm(t, name, base.file, next.dir+"/omptel-traces")
					}
					if i != j && (i+j == 1 || *reruns > 2) {
						expectNoAlarm(t, name+", as files", base.file, next.file)
						expectNoAlarm(t, name+", as traces", base.dir+"/omptel-traces", next.dir+"/omptel-traces")
					}
				}
			}
			last := forced[0]
			for seed := range *reruns {
				next := runTimed(t, strings.Fields(*runFlags), program, parties, "random", strconv.Itoa(seed))
				for _, base := range []timedRun{forced[seed%len(forced)], last} {
					expectNoAlarm(t, base.name+", then "+next.name, base.file, next.dir+"/omptel-traces")
				}
				last = next
			}
		})
	}
}

func TestMapItemsShowSharingUnderAnySchedule(t *testing.T) {
	t.Parallel()
	program := h.Build(t, schedulesSource)
	for parties, want := range map[string]bool{"threads": true, "private": false} {
		run := runTimed(t, nil, program, parties, "first_covers")
		if got := strings.Contains(h.Read(t, run.file), "depends_on_schedule"); got != want {
			t.Errorf("%s: marked is %v", parties, got)
		}
	}
}

func TestDroppingADataRegionAroundThreadsFails(t *testing.T) {
	t.Parallel()
	const source = "test/e2e/testdata/shared_table.c"
	held, dropped := h.Build(t, source, "-DHELD"), h.Build(t, source)
	for _, threads := range [][]string{nil, {"own"}} {
		for _, flags := range [][]string{nil, {"--no-names"}} {
			base, next := runTimed(t, flags, held, threads...), runTimed(t, flags, dropped, threads...)
			r := h.Run(t, next.dir, h.Omptel, "diff", base.file, "omptel-traces")
			_, totals, _ := strings.Cut(r.Stdout, "Net totals:")
			if r.Status != 1 || !strings.Contains(totals, "copies to device 1 → 200") {
				t.Errorf("%s: %+v", next.name, r)
			}
		}
	}
}

// The second thread's regions all lie inside the first's, which holds the array that they have gained. So this run never copies it.
func TestAskingForMoreFailsUnderAnySchedule(t *testing.T) {
	t.Parallel()
	base := runTimed(t, nil, h.Build(t, schedulesSource), "pthread", "first_before")
	next := runTimed(t, nil, h.Build(t, schedulesSource, "-DEXTRA=map(to: a)"), "pthread", "first_covers")
	if v, status := diff(t, next.dir, base.file); status != 1 {
		t.Errorf("status %d: %+v", status, v)
	}
}

func TestRepetitionsDoNotAddUpWhatASiteAsksFor(t *testing.T) {
	t.Parallel()
	run := runTimed(t, []string{"--repeat", "2"}, h.Build(t, "test/e2e/testdata/shared_table.c"))
	file := h.Decode[struct {
		Sites []struct{ Most map[string]int }
	}](t, h.Read(t, run.file))
	if len(file.Sites) != 1 || file.Sites[0].Most["h2d_copies"] != 200 {
		t.Errorf("%+v", file)
	}
}

func TestThreadedRegressionsFail(t *testing.T) {
	t.Parallel()
	program := h.Build(t, schedulesSource)
	line := h.LineOf(t, h.Read(t, h.Path(schedulesSource)), "map(tofrom: t[0:TABLE], b)")
	bases := []timedRun{
		runTimed(t, nil, program, "threads", "first_covers"),
		runTimed(t, nil, program, "threads", "first_before"),
		runTimed(t, nil, program, "private", "first_covers"),
	}
	for edit, bases := range map[string][]timedRun{
		"-DREGIONS=7":            bases[1:2],
		"-DEXTRA=map(to: other)": bases,
		"-DTABLE=600":            bases[:2],
		// This has the size of b, so only its count shows it.
		"-DEXTRA=map(to: parts[8:4])": bases[2:],
	} {
		edited := h.Build(t, schedulesSource, edit)
		for _, base := range bases {
			next := runTimed(t, nil, edited, strings.Fields(base.name)[0], "second_before")
			if v, status := diff(t, next.dir, base.file); status != 1 || !slices.ContainsFunc(v.Regressions, func(c change) bool { return c.Line == line }) {
				t.Errorf("%s against %s: %+v", edit, base.name, v)
			}
		}
	}
}
