//go:build prometheus

package prometheus

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	h "omptel/test/harness"
)

const (
	ranks        = 4
	roundsSource = "test/prometheus/testdata/rounds.c"
)

// mpiJob is four ranks of rounds.c.
type mpiJob struct {
	*server
	*exec.Cmd
	id, dir string
}

func (s *server) startRounds(id string, variables ...string) *mpiJob {
	j := &mpiJob{server: s, id: id, dir: s.t.TempDir()}
	j.Cmd = h.Command(s.t, j.dir, slices.Concat(s.variables, mockGPU(true), variables, []string{"OMPTEL_RUN_ID=" + id, h.Omptel, "run", "-q", "--"},
		h.MPIRun(fmt.Sprint(ranks), h.BuildGPU(s.t, 22, roundsSource, h.MPIFlags(s.t)...)))...)
	background(s.t, j.Cmd)
	return j
}

func (j *mpiJob) allow(round int) {
	h.Write(j.t, filepath.Join(j.dir, fmt.Sprint("round.", round)), "")
}

// measured returns each rank's values under "RANK NAME".
func (j *mpiJob) measured(queries map[string]string) values {
	all := values{}
	for name, query := range queries {
		joined := fmt.Sprintf(`sum by (mpi_rank) (%s * on (job, instance) group_left (mpi_rank) target_info{omptel_run_id=%q})`, query, j.id)
		for rank, value := range j.query(joined, "mpi_rank") {
			all[rank+" "+name] = value
		}
	}
	return all
}

func (j *mpiJob) counts() values {
	return j.measured(map[string]string{
		"kernels":    "omp_kernels_total",
		"regions":    "histogram_count(omp_region_duration_seconds)",
		"h2d copies": `omp_copies_total{omp_copy_direction="h2d"}`, "h2d bytes": `omp_copy_io_bytes_total{omp_copy_direction="h2d"}`,
		"d2h copies": `omp_copies_total{omp_copy_direction="d2h"}`, "d2h bytes": `omp_copy_io_bytes_total{omp_copy_direction="d2h"}`,
	})
}

func (j *mpiJob) times() values {
	return j.measured(map[string]string{"busy": "omp_device_busy_time_seconds_total", "in regions": "histogram_sum(omp_region_duration_seconds)"})
}

func (j *mpiJob) memory() values {
	return j.measured(map[string]string{"in use": "omp_device_memory_usage_bytes"})
}

func addCounts(all values, rank int, t h.Totals) {
	for name, n := range map[string]int{
		"kernels": t.Kernels, "regions": t.Regions, "h2d copies": t.H2D.Count, "h2d bytes": t.H2D.Bytes, "d2h copies": t.D2H.Count, "d2h bytes": t.D2H.Bytes,
	} {
		all[fmt.Sprint(rank, " ", name)] = float64(n)
	}
}

// fromSource is what rounds.c implies after some rounds. The third is followed by its exit data.
func fromSource(rounds int) (counts, memory, busy values) {
	counts, memory, busy = values{}, values{}, values{}
	for rank := range ranks {
		kernels, kept := rounds*10*(rank+1), (rank+1)<<20
		t := h.Totals{
			Kernels: kernels, Regions: 1 + kernels + rounds/3,
			H2D: h.Copies{Count: 1 + kernels, Bytes: kept + 4096*kernels}, D2H: h.Copies{Count: kernels, Bytes: 1024 * kernels},
		}
		addCounts(counts, rank, t)
		memory[fmt.Sprint(rank, " in use")] = float64(kept * (1 - rounds/3))
		// On the mock a kernel takes 1 ms, and a copy 10 µs and 1 ns for each byte.
		busy[fmt.Sprint(rank, " busy")] = float64(kernels)*1e-3 + float64(t.H2D.Count+t.D2H.Count)*10e-6 + float64(t.H2D.Bytes+t.D2H.Bytes)*1e-9
	}
	return counts, memory, busy
}

func (j *mpiJob) awaitRound(round int) {
	counts, memory, busy := fromSource(round)
	what := fmt.Sprint("run ", j.id, " after round ", round)
	eventually(j.t, what, counts, j.counts)
	eventually(j.t, what, memory, j.memory)
	eventually(j.t, what, busy, func() values { return j.measured(map[string]string{"busy": "omp_device_busy_time_seconds_total"}) }, cmpopts.EquateApprox(0.01, 0))
}

// checkAgainstReport holds the last values against the report of the job's journals.
func (j *mpiJob) checkAgainstReport() {
	report := h.Decode[struct {
		Ranks []struct {
			h.Totals
			Rank       int
			RegionTime float64 `json:"region_time_ns"`
		}
		Devices []struct {
			Rank int
			Busy float64 `json:"busy_ns"`
		}
	}](j.t, h.Must(j.t, j.dir, h.Omptel, "report", "--format", "json", "omptel-traces").Stdout)
	counts, times := values{}, values{}
	for _, r := range report.Ranks {
		addCounts(counts, r.Rank, r.Totals)
		times[fmt.Sprint(r.Rank, " in regions")] = r.RegionTime / 1e9
	}
	for _, d := range report.Devices {
		times[fmt.Sprint(d.Rank, " busy")] += d.Busy / 1e9
	}
	if difference := cmp.Diff(counts, j.counts()) + cmp.Diff(times, j.times(), cmpopts.EquateApprox(0, 1e-12)); difference != "" || len(report.Ranks) != ranks {
		j.t.Errorf("run %s, in the report (-) and in Prometheus (+):\n%s", j.id, difference)
	}
}

func TestFourRanksFromStartToEnd(t *testing.T) {
	t.Parallel()
	s, traces := start(t, nil), new(collector)
	endpoint := httptest.NewServer(traces)
	t.Cleanup(endpoint.Close)
	j := s.startRounds("whole", "OTEL_EXPORTER_OTLP_ENDPOINT="+endpoint.URL, "OMPTEL_FLUSH_TIMEOUT=120")
	// The job cannot end before its last round is allowed, so these values rise while it runs.
	for round := 1; round <= 2; round++ {
		j.allow(round)
		j.awaitRound(round)
	}
	j.allow(3)
	if err := j.Wait(); err != nil {
		t.Fatal(err)
	}
	j.awaitRound(3)
	j.checkAgainstReport()

	site := fmt.Sprint("main rounds.c:", h.LineOf(t, h.Read(t, h.Path(roundsSource)), "omp target map"))
	series := s.query(`count by (job, omp_site, omp_device) (omp_kernels_total)`, "job", "omp_site", "omp_device")
	if difference := cmp.Diff(values{"rounds " + site + " 0": ranks}, series); difference != "" {
		t.Errorf("each rank must have its own series:\n%s", difference)
	}
	traces.checkExemplars(s, site)
}

func TestAKilledJobKeepsItsLastValues(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	j := s.startRounds("killed")
	j.allow(1)
	j.awaitRound(1)
	pid, _ := strconv.Atoi(h.Read(t, filepath.Join(j.dir, "pid.2")))
	if pid == 0 || syscall.Kill(pid, syscall.SIGKILL) != nil || j.Wait() == nil { // mpirun then kills the others
		t.Fatal("the job was not killed")
	}
	for _, p := range h.ReportOf(t, j.dir).Processes {
		if p.Complete {
			t.Errorf("rank %d had a clean exit", p.Rank)
		}
	}
	eventually(t, "the end of the exports", values{}, func() values { return s.query(`last_over_time(omp_kernels_total[3s])`, "instance") })
	j.awaitRound(1)
	j.checkAgainstReport()
}

// collector keeps the spans that it receives, by "TRACE SPAN".
type collector struct{ spans sync.Map }

type received struct {
	*tracepb.Span
	rank int64
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request collectorpb.ExportTraceServiceRequest
	if r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	for _, resource := range request.ResourceSpans {
		rank := int64(-1)
		for _, attribute := range resource.Resource.Attributes {
			if attribute.Key == "mpi.rank" {
				rank = attribute.Value.GetIntValue()
			}
		}
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				c.spans.Store(fmt.Sprintf("%x %x", span.TraceId, span.SpanId), received{span, rank})
			}
		}
	}
}

// checkExemplars fails unless each exemplar leads to a span of its rank, site and time, and each rank has one at a site.
func (c *collector) checkExemplars(s *server, site string) {
	atSite := map[int64]bool{}
	for _, series := range get[[]struct {
		SeriesLabels map[string]string
		Exemplars    []struct {
			Labels map[string]string
			Value  float64 `json:",string"`
		}
	}](s, "query_exemplars", "omp_region_duration_seconds") {
		for _, e := range series.Exemplars {
			found, _ := c.spans.Load(e.Labels["trace_id"] + " " + e.Labels["span_id"])
			span, ok := found.(received)
			if !ok {
				s.t.Fatalf("no span was received for the exemplar %v of %v", e, series.SeriesLabels)
			}
			took := time.Duration(span.EndTimeUnixNano - span.StartTimeUnixNano).Seconds()
			if !strings.HasSuffix(span.Name, series.SeriesLabels["omp_site"]) || !cmp.Equal(took, e.Value, cmpopts.EquateApprox(0, 1e-12)) ||
				!strings.HasPrefix(series.SeriesLabels["instance"], fmt.Sprintf("rank%d-", span.rank)) {
				s.t.Errorf("the exemplar %v of %v leads to %q of rank %d, which took %g s", e, series.SeriesLabels, span.Name, span.rank, took)
			}
			if series.SeriesLabels["omp_site"] == site {
				atSite[span.rank] = true
			}
		}
	}
	if len(atSite) != ranks {
		s.t.Errorf("only these ranks have exemplars at %s: %v", site, atSite)
	}
}
