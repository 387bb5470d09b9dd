//go:build prometheus

package prometheus

import (
	gocmp "cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	h "omptel/test/harness"
)

const (
	steadySource = "test/prometheus/testdata/steady.c"
	kernelMS     = 200 // long, so that a busy machine changes a region's time little
	pause        = 250 // milliseconds in each step
	bytes        = 64 << 10
	results      = 16 << 20 // that steady.c keeps on device 0
)

// orders are what a rank of steady.c does in each step. With no device, that step is its last.
type orders struct{ devices, bytes, pauseMS, updates int }

var usual = orders{1, bytes, pause, 0}

// scenario is a job of steady.c. Each is run twice: with device times, and with launch times only.
type scenario struct {
	name      string
	first     []orders       // of each rank; a job of one process has no launcher
	later     map[int]orders // for some ranks, once every rule has its history
	kernels   map[int]int    // milliseconds, for the ranks that do not have kernelMS
	variables []string
	killed    bool
	alert     string // that must fire, with its rank or device. No other may
}

var scenarios = []scenario{
	{name: "healthy", first: []orders{usual, usual, usual}},
	// It would lag, be slow and copy too much if it were held against the other jobs.
	{name: "heavy", first: []orders{{1, 8 * bytes, pause, 0}, {1, 8 * bytes, pause, 0}}, kernels: map[int]int{0: 6 * kernelMS, 1: 6 * kernelMS}},
	// CUPTI then delivers its records only when a buffer is full, which takes longer than the rules' windows.
	{name: "never-resting", first: []orders{{1, bytes, 0, 0}}},
	{name: "idle", first: []orders{{2, bytes, pause, 0}}, later: map[int]orders{0: usual}, alert: "OffloadDeviceIdle 1"},
	{name: "doubled", first: []orders{usual}, later: map[int]orders{0: {1, 2 * bytes, pause, 0}}, alert: "OffloadBytesPerKernelDoubled"},
	{name: "lagging", first: []orders{usual, usual, usual}, later: map[int]orders{2: {1, bytes, 8 * pause, 0}}, alert: "OffloadRankLags 2"},
	// The other ranks pause as if they waited for the slow one.
	{name: "slow", first: []orders{{1, bytes, pause + 2*kernelMS, 0}, usual, {1, bytes, pause + 2*kernelMS, 0}}, kernels: map[int]int{1: 3 * kernelMS}, alert: "OffloadRankSlow 1"},
	// Its counters stop although its device is busy.
	{name: "full", first: []orders{usual}, later: map[int]orders{0: {1, bytes, pause, 2000}}, variables: []string{"OMPTEL_MAX_SIZE=256KiB"}, alert: "OffloadMetricsIncomplete"},
	// Its last copy is many times all the others.
	{name: "ended", first: []orders{usual}, later: map[int]orders{0: {bytes: results}}},
	{name: "rank-ended", first: []orders{usual, usual, usual}, later: map[int]orders{1: {bytes: bytes}}},
	{name: "killed", first: []orders{usual}, killed: true},
}

type steadyJob struct {
	scenario
	*exec.Cmd
	id, dir     string
	deviceTimes bool
}

func (j *steadyJob) order(t *testing.T, rank int, o orders) {
	path := filepath.Join(j.dir, fmt.Sprint("orders.", rank))
	h.Write(t, path+".new", fmt.Sprintln(o.devices, o.bytes, o.pauseMS, o.updates))
	if err := os.Rename(path+".new", path); err != nil {
		t.Fatal(err)
	}
}

func (s *server) startSteady(program string, c scenario, deviceTimes bool) *steadyJob {
	j := &steadyJob{scenario: c, id: c.name + "/launch-times", dir: s.t.TempDir(), deviceTimes: deviceTimes}
	if deviceTimes {
		j.id = c.name + "/device-times"
	}
	for rank, o := range c.first {
		j.order(s.t, rank, o)
		h.Write(s.t, filepath.Join(j.dir, fmt.Sprint("kernel.", rank)), fmt.Sprint(1000*gocmp.Or(c.kernels[rank], kernelMS)))
	}
	words := []string{"sh", "-c", `MOCK_KERNEL_US=$(cat kernel.0) exec "$0"`, program}
	if len(c.first) > 1 { // the shell stays, because mpirun spins once one of its children has gone
		words = h.MPIRun(fmt.Sprint(len(c.first)), "sh", "-c", `MOCK_KERNEL_US=$(cat kernel.$PMI_RANK) "$0"; sleep 1200`, program)
	}
	j.Cmd = h.Command(s.t, j.dir, h.Traced(slices.Concat(s.variables, mockGPU(deviceTimes), c.variables, []string{"OMPTEL_RUN_ID=" + j.id, "OMPTEL_LOG=error"}, words)...)...)
	background(s.t, j.Cmd)
	return j
}

type ruleGroups struct {
	Groups []struct {
		Rules []struct {
			Name, Type, Health, LastError string
			Alerts                        []struct{ Annotations map[string]string }
		}
	}
}

// All the jobs run at once and are the same program, so only their run's id tells them apart.
func TestShippedRulesAndQueries(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, name := range []string{"prometheus.yaml", "rules.yaml"} {
		h.Write(t, filepath.Join(folder, name), shipped(t, name))
	}
	s, program := start(t, nil, filepath.Join(folder, "prometheus.yaml")), h.BuildGPU(t, 22, steadySource)
	var jobs []*steadyJob
	runs, wanted := values{}, values{}
	for _, c := range scenarios {
		for _, deviceTimes := range []bool{true, false} {
			j := s.startSteady(program, c, deviceTimes)
			jobs, runs[j.id] = append(jobs, j), 1
			if c.alert != "" {
				wanted[j.id+" "+c.alert] = 1
			}
		}
	}
	eventually(t, "the runs with a history", runs, func() values {
		return s.query(fmt.Sprintf("sgn(run:omp_copy_io_bytes:per_kernel offset %dms)", 30*minute.Milliseconds()), "omptel_run_id")
	})
	queries := shippedQueries(t)
	checkLiveQueries(s, queries, jobs)

	for _, j := range jobs {
		for rank, o := range j.later {
			j.order(t, rank, o)
		}
		if j.killed {
			_ = j.Process.Kill()
		}
	}
	// fired returns every alert that has ever fired, and fails at a false one.
	fired := func() values {
		alerts := s.query(`group by (omptel_run_id, alertname, mpi_rank, omp_device) (last_over_time(ALERTS{alertstate="firing"}[1h]))`,
			"omptel_run_id", "alertname", "mpi_rank", "omp_device")
		if slices.ContainsFunc(slices.Collect(maps.Keys(alerts)), func(alert string) bool { return wanted[alert] == 0 }) {
			t.Fatalf("a false alarm; the alerts that must fire (-), and that have (+):\n%s", cmp.Diff(wanted, alerts))
		}
		return alerts
	}
	doubled, size := time.Now(), 2*bytes
	eventually(t, "the alerts that have fired", wanted, func() values {
		// This alert ends when the new size has become the usual one. A machine that stalled meanwhile gets another chance.
		if time.Since(doubled) > 40*minute {
			doubled, size = time.Now(), 2*size
			for _, j := range jobs {
				if j.name == "doubled" {
					j.order(t, 0, orders{1, size, pause, 0})
				}
			}
		}
		return fired()
	})
	checkRules(s, wanted)

	// The longest window and the wait of an alert have passed when the ended processes have been gone for this long.
	var going float64
	for _, j := range jobs {
		going += float64(len(j.first))
		if j.killed || strings.HasSuffix(j.name, "ended") {
			going--
		}
	}
	eventually(t, "the processes that were alive of late", values{"": going}, func() values {
		return s.query(fmt.Sprintf("count(last_over_time(instance:omptel_alive[%dms]))", 15*minute.Milliseconds()))
	})
	fired()

	totals := s.take(queries, "kernels of each run of the last day, ended and killed ones too", "omptel_run_id")
	for _, j := range jobs {
		if !j.killed && j.name != "ended" {
			continue
		}
		// A kill loses what came after the last export.
		if got, all := totals[j.id], float64(h.ReportOf(t, j.dir).Totals.Kernels); got == 0 || got > all || got < all && !j.killed {
			t.Errorf("run %s has %g kernels, and %g in its report", j.id, got, all)
		}
	}
	for name := range queries {
		t.Errorf("the query %q has no test", name)
	}
}

// checkRules fails unless each rule works, has a scenario, and fills in its summary.
func checkRules(s *server, wanted values) {
	for _, rule := range get[ruleGroups](s, "rules", "").Groups[0].Rules {
		tested := slices.ContainsFunc(slices.Collect(maps.Keys(wanted)), func(alert string) bool { return strings.Fields(alert)[1] == rule.Name })
		if rule.Health != "ok" || rule.Type == "alerting" && !tested {
			s.t.Errorf("%s is broken or has no scenario: %+v", rule.Name, rule)
		}
		for _, alert := range rule.Alerts {
			if summary := alert.Annotations["summary"]; summary == "" || strings.Contains(summary, "  ") || strings.ContainsAny(summary, "<{") {
				s.t.Errorf("%s says %q", rule.Name, summary)
			}
		}
	}
}

// take runs a shipped query, and strikes it off the list.
func (s *server) take(queries map[string]string, name string, labels ...string) values {
	s.t.Helper()
	query := queries[name]
	delete(queries, name)
	return s.query(query, labels...)
}

// checkLiveQueries checks what holds at any speed. A stall may leave a window without samples, so each
// value has to be right once, and not all in the same moment.
func checkLiveQueries(s *server, queries map[string]string, jobs []*steadyJob) {
	site := fmt.Sprint("main steady.c:", h.LineOf(s.t, h.Read(s.t, h.Path(steadySource)), "omp target device"))
	var left map[string]string
	right := map[string]bool{}
	eventually(s.t, "the queries' wrong values", values{}, func() values {
		left = maps.Clone(queries)
		kernels := s.take(left, "kernels a second, by run and site", "omptel_run_id", "omp_site")
		copied := s.take(left, "bytes copied a second, by run and direction", "omptel_run_id", "omp_copy_direction")
		percentile := s.take(left, "99th percentile of a region's time, by run and site", "omptel_run_id", "omp_site")
		busy := s.take(left, "share of the time in which a device is busy, by rank", "omptel_run_id", "mpi_rank", "omp_device")
		memory := s.take(left, "device memory in use, by rank", "omptel_run_id", "mpi_rank", "omp_device")
		wrong := values{}
		between := func(what string, value, least, most float64) {
			right[what] = right[what] || value >= least && value <= most
			if !right[what] {
				wrong[what] = value
			}
		}
		for _, j := range jobs {
			if j.name != "healthy" && j.name != "heavy" {
				continue
			}
			rate, size := kernels[j.id+" "+site], float64(j.first[0].bytes)
			seconds, busySum := float64(gocmp.Or(j.kernels[0], kernelMS))/1000, 0.0
			between(j.id+" bytes a kernel", copied[j.id+" h2d"]/rate, 0.8*size, 1.2*size)
			between(j.id+" 99th percentile", percentile[j.id+" "+site], 0.99*seconds, 10*seconds)
			for rank := range j.first {
				device := fmt.Sprint(j.id, " ", rank, " 0")
				between(device+" memory", memory[device], results, results+size)
				busySum += busy[device]
			}
			if j.deviceTimes {
				between(j.id+" busy time a kernel", busySum/rate, 0.9*seconds, 1.1*seconds)
			} else {
				between(j.id+" busy time a kernel", busySum/rate, 0, 0)
			}
		}
		return wrong
	})
	maps.DeleteFunc(queries, func(name, _ string) bool { return left[name] == "" })
}
