package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	h "omptel/test/harness"
)

func TestAPageIsNoDelivery(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/private/") {
			http.Redirect(w, r, "/login", http.StatusFound)
		} else {
			_, _ = io.WriteString(w, "<!doctype html><title>Welcome</title>")
		}
	}))
	defer server.Close()
	for path, cause := range map[string]string{"": "a web page", "/private": "redirects to " + server.URL + "/login"} {
		dir, endpoint := t.TempDir(), endpointIs+server.URL+path
		stderr := h.Must(t, dir, endpoint, h.Omptel, "run", "-q", "--", heat, "4", "2").Stderr
		h.Contains(t, stderr, "no spans were sent", cause)
		if strings.Count(stderr, "\n") != 1 {
			t.Errorf("not one line: %q", stderr)
		}
		for _, r := range []h.Result{h.Run(t, dir, endpoint, h.Omptel, "export", "omptel-traces"), h.Run(t, dir, endpoint, h.Omptel, "doctor")} {
			h.Contains(t, r.Stdout+r.Stderr, cause)
			if r.Status == 0 {
				t.Errorf("success with %+v", r)
			}
		}
	}
}

// The collector takes 0.9 s for a batch until the process span has come. Without
// a span limit, the backlog is more than the queue in memory holds.
func TestSummariesOvertakeTheBacklogAtExit(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	var c collector
	c.intercept = func(int, http.ResponseWriter, *http.Request) bool {
		if !c.sawProcess() {
			time.Sleep(900 * time.Millisecond)
		}
		return false
	}
	dir := t.TempDir()
	r := h.Must(t, dir, h.Traced(endpointIs+c.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT=5m", "OMPTEL_MAX_SPANS=0", heat, "4", "9000")...)
	h.Contains(t, r.Stderr, "trace written and exported")
	// In their order in the journal, they would follow everything.
	if c.summaries == 0 || c.beforeProcess > c.count()*9/10 {
		t.Errorf("the process span and %d summaries came after %d of %d spans", c.summaries, c.beforeProcess, c.count())
	}
	checkSameAsLater(t, dir, &c)
}

func TestRunSendsWhatTheLibraryLeft(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	run := func(c *collector, flushTimeout string) (dir, stderr string) {
		dir = t.TempDir()
		return dir, h.Must(t, dir, endpointIs+c.url(t, "http"), "OMPTEL_FLUSH_TIMEOUT="+flushTimeout, h.Omptel, "run", "-q", "--", heat, "4", "2").Stderr
	}

	slow := collector{intercept: func(_ int, _ http.ResponseWriter, r *http.Request) bool {
		time.Sleep(300 * time.Millisecond)
		return r.Context().Err() != nil
	}}
	dir, stderr := run(&slow, "100ms")
	h.Contains(t, stderr, "sent the rest")
	checkSameAsLater(t, dir, &slow)

	hanging := collector{intercept: func(_ int, _ http.ResponseWriter, r *http.Request) bool { <-r.Context().Done(); return true }}
	if _, stderr := run(&hanging, "500ms"); strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, "omptel export") {
		t.Errorf("with a collector that hangs: %q", stderr)
	}
	if _, stderr := run(new(collector), "1m"); stderr != "" {
		t.Errorf("with nothing left to send: %q", stderr)
	}
}

func TestExportRidesOutARestart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Traced(h.Build(t, "examples/heat.c"), "4", "1500")...)
	// export runs the command, and starts the collector half a second after whenDown has returned.
	export := func(t *testing.T, c *collector, protocol, address string, whenDown func(), flags ...string) {
		var stderr strings.Builder
		cmd := h.Command(t, dir, append([]string{"OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol, h.Omptel, "export", "--endpoint", address, "omptel-traces"}, flags...)...)
		cmd.Stderr = &stderr
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		whenDown()
		time.Sleep(500 * time.Millisecond)
		c.serve(t, protocol, address)
		if err := cmd.Wait(); err != nil {
			t.Fatal(err, stderr.String())
		}
		checkSameAsLater(t, dir, c)
	}
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run("down at first, "+protocol, func(t *testing.T) {
			var c collector
			address, stop := c.serve(t, protocol, "127.0.0.1:0")
			stop()
			export(t, &c, protocol, address, func() {}, "--timeout", "2m")
		})
	}
	t.Run("down after a batch", func(t *testing.T) {
		second := make(chan struct{})
		c := collector{intercept: func(n int, w http.ResponseWriter, _ *http.Request) bool {
			if n == 2 {
				close(second)
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			return n == 2
		}}
		address, stop := c.serve(t, "http", "127.0.0.1:0")
		export(t, &c, "http/protobuf", address, func() { <-second; stop() })
	})
}
