//go:build prometheus

// Package prometheus tests the metrics, and the files of examples/prometheus, against a real Prometheus.
package prometheus

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	h "omptel/test/harness"
)

// minute is how long one lasts in these tests. It is also the interval of the exports, as it is by default.
const minute = time.Second

var timeWindow = regexp.MustCompile(`(\[|offset |for: |interval: )(\d+[mh])\b`)

// shipped returns a file of examples/prometheus with its time windows scaled down, and no other change.
func shipped(t *testing.T, name string) string {
	return timeWindow.ReplaceAllStringFunc(h.Read(t, h.Path("examples/prometheus/"+name)), func(match string) string {
		parts := timeWindow.FindStringSubmatch(match)
		window, _ := time.ParseDuration(parts[2])
		return fmt.Sprint(parts[1], int64(window/time.Minute)*minute.Milliseconds(), "ms")
	})
}

func shippedQueries(t *testing.T) (queries map[string]string) {
	if err := yaml.Unmarshal([]byte(shipped(t, "queries.yaml")), &queries); err != nil {
		t.Fatal(err)
	}
	return queries
}

type server struct {
	t         *testing.T
	url       string
	variables []string // that send metrics to it
}

// start runs scripts/prometheus on a port of its own.
func start(t *testing.T, variables []string, config ...string) *server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	cmd := h.Command(t, "", append(append(variables, "PROMETHEUS_PORT="+port, "PROMETHEUS_DATA="+t.TempDir(), script), config...)...)
	out, _ := cmd.StdoutPipe()
	background(t, cmd)
	lines := bufio.NewReader(out)
	first, _ := lines.ReadString('\n')
	second, _ := lines.ReadString('\n')
	s := &server{t: t, url: "http://127.0.0.1:" + port}
	_, endpoint, found := strings.Cut(strings.TrimSpace(second), "export ")
	if !found || !strings.Contains(first, s.url) {
		t.Fatalf("the script said %q", first+second)
	}
	s.variables = []string{endpoint, fmt.Sprint("OTEL_METRIC_EXPORT_INTERVAL=", minute.Milliseconds())}
	return s
}

var script = h.Path("scripts/prometheus")

// background starts a command that the end of the test stops, with time to stop its own children.
func background(t *testing.T, cmd *exec.Cmd) {
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = os.Stderr, func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Minute
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
}

// get returns the data of an answer of Prometheus's API.
func get[T any](s *server, path, query string) T {
	s.t.Helper()
	response, err := http.Get(s.url + "/api/v1/" + path + "?query=" + url.QueryEscape(query))
	if err != nil {
		s.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	answer := h.Decode[struct {
		Status   string
		Warnings []string
		Data     T
	}](s.t, string(body))
	if answer.Status != "success" || len(answer.Warnings) > 0 {
		s.t.Fatalf("%s %s: %s", path, query, body)
	}
	return answer.Data
}

// values are those of a query, each under the values of some of its labels.
type values = map[string]float64

func (s *server) query(query string, labels ...string) values {
	s.t.Helper()
	found := values{}
	for _, series := range get[struct {
		Result []struct {
			Metric map[string]string
			Value  [2]any
		}
	}](s, "query", query).Result {
		var words []string
		for _, label := range labels {
			words = append(words, series.Metric[label])
		}
		key := strings.Join(strings.Fields(strings.Join(words, " ")), " ")
		if _, twice := found[key]; twice {
			s.t.Fatalf("%s has several series for %q", query, key)
		}
		found[key], _ = strconv.ParseFloat(fmt.Sprint(series.Value[1]), 64)
	}
	return found
}

// eventually waits until get returns what is wanted.
func eventually(t *testing.T, what string, want values, get func() values, options ...cmp.Option) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(minute / 4) {
		if difference := cmp.Diff(want, get(), options...); difference == "" {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("%s, wanted (-) and found (+):\n%s", what, difference)
		}
	}
}

// mockGPU is the variables for the mock driver, with the devices' own times or with launch times only.
func mockGPU(deviceTimes bool) []string {
	cupti := "0"
	if deviceTimes {
		cupti = h.MockCUDA + "/cupti/libcupti.so.12"
	}
	return []string{"LD_LIBRARY_PATH=" + h.MockCUDA, "OMPTEL_CUPTI=" + cupti}
}

func TestTheScriptChoosesItsPrometheus(t *testing.T) {
	dir := t.TempDir()
	path := "PATH=" + dir + ":" + os.Getenv("PATH")
	pretend := func(version string) {
		h.Write(t, filepath.Join(dir, "prometheus"), "#!/bin/sh\necho 'prometheus, version "+version+" (branch: debian/sid)' >&2\n")
	}
	for _, version := range []string{"3.10.0", " --web.enable-otlp-receiver"} {
		pretend(version)
		if r := h.Must(t, "", path, script, "--install"); r.Stderr != "" {
			t.Errorf("a new one was not taken: %s", r.Stderr)
		}
	}
	pretend("2.42.0+ds")
	h.Contains(t, h.Must(t, "", path, script, "--install").Stderr, "its version is 2.42.0, and omptel's metrics need 3.9 or newer")

	s := start(t, []string{path})
	if rules := get[ruleGroups](s, "rules", "").Groups; len(rules) != 1 || len(rules[0].Rules) == 0 {
		t.Errorf("the shipped rules are not loaded: %+v", rules)
	}
	port := s.url[strings.LastIndex(s.url, ":")+1:]
	if r := h.Run(t, "", "PROMETHEUS_PORT="+port, "PROMETHEUS_DATA="+dir, script); r.Status == 0 || !strings.Contains(r.Stderr, "port "+port+" is in use") {
		t.Errorf("%+v", r)
	}
}
