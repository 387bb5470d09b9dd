package otlp_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	pb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/proto"

	"omptel/emitter/otlp"
)

// answer is what a collector says to one request.
type answer struct {
	status int
	body   proto.Message
}

func refusal(code int, message string) answer { return answer{code, &status.Status{Message: message}} }

func partialSuccess(rejected int64, message string) answer {
	return answer{http.StatusOK, &service.ExportTraceServiceResponse{
		PartialSuccess: &service.ExportTracePartialSuccess{RejectedSpans: rejected, ErrorMessage: message},
	}}
}

// collector speaks OTLP over HTTP on loopback. It gives its answers in order, and then accepts everything.
type collector struct {
	address string
	arrived chan struct{} // a token for each request, before it takes the lock

	sync.Mutex
	last    *http.Request
	batches []string // for each request, the names of its spans, joined
}

func newCollector(t *testing.T, answers ...answer) *collector {
	c := &collector{arrived: make(chan struct{}, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request service.ExportTraceServiceRequest
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the sender has given up
		}
		if err := proto.Unmarshal(body, &request); err != nil {
			t.Error(err)
		}
		names := ""
		for _, resource := range request.ResourceSpans {
			for _, scope := range resource.ScopeSpans {
				for _, span := range scope.Spans {
					names += span.Name
				}
			}
		}
		c.arrived <- struct{}{}
		c.Lock()
		defer c.Unlock()
		c.last, c.batches = r, append(c.batches, names)
		next := answer{http.StatusOK, &service.ExportTraceServiceResponse{}}
		if len(answers) > 0 {
			next, answers = answers[0], answers[1:]
		}
		body, _ = proto.Marshal(next.body)
		w.Header().Set("Content-Type", "application/x-protobuf")
		w.WriteHeader(next.status)
		_, _ = w.Write(body)
	}))
	t.Cleanup(server.Close)
	c.address = server.Listener.Addr().String()
	return c
}

var patient = otlp.RetryPolicy{BatchTimeout: time.Hour}

// export sends batches where the variables say. Each letter of a batch is a span of that name.
func export(t *testing.T, policy otlp.RetryPolicy, batches ...string) (accepted int, err error) {
	t.Helper()
	endpoint, err := otlp.FromEnvironment("")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sender, err := endpoint.Sender(ctx, policy)
	if err != nil {
		t.Fatal(err)
	}
	for _, batch := range batches {
		sender.Send(spansNamed(batch))
	}
	accepted, err = sender.Close()
	if ctx.Err() != nil {
		t.Fatal("the sender did not give up")
	}
	return accepted, err
}

func spansNamed(letters string) otlp.Batch {
	scope := new(pb.ScopeSpans)
	for _, letter := range letters {
		scope.Spans = append(scope.Spans, &pb.Span{Name: string(letter)})
	}
	return otlp.Batch{Spans: &pb.ResourceSpans{ScopeSpans: []*pb.ScopeSpans{scope}}}
}

func TestPathAndHeaders(t *testing.T) {
	for _, c := range []struct{ name, variables, path, authorization string }{
		{"base", "_ENDPOINT=HOST", "/v1/traces", ""},
		{"prefix", "_ENDPOINT=http://HOST/otlp/?query=1", "/otlp/v1/traces", ""},
		{"path given already", "_ENDPOINT=http://HOST/v1/traces", "/v1/traces", ""},
		{"traces form is exact", "_TRACES_ENDPOINT=http://HOST/in", "/in", ""},
		{"password", "_ENDPOINT=http://user:pass@HOST", "/v1/traces", "Basic dXNlcjpwYXNz"},
		{"encoded header", "_ENDPOINT=HOST _HEADERS=a=1,,Authorization=Bearer%20x+y==", "/v1/traces", "Bearer x+y=="},
		{"traces header first", "_ENDPOINT=HOST _HEADERS=authorization=all _TRACES_HEADERS=authorization=traces", "/v1/traces", "traces"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := newCollector(t)
			setVariables(t, strings.Fields(strings.ReplaceAll(c.variables, "HOST", server.address))...)
			if _, err := export(t, patient, "a"); err != nil {
				t.Fatal(err)
			}
			server.Lock()
			defer server.Unlock()
			if path, got := server.last.RequestURI, server.last.Header.Get("Authorization"); path != c.path || got != c.authorization {
				t.Errorf("got %s with %q, want %s with %q", path, got, c.path, c.authorization)
			}
		})
	}
}

// Each case sends the batches abc and de.
func TestDelivery(t *testing.T) {
	for _, c := range []struct {
		name     string
		first    []answer
		requests string
		accepted int
		err      string
	}{
		{"accepted", nil, "abc de", 5, ""},
		{"unavailable", []answer{refusal(503, "starting")}, "abc abc de", 5, ""},
		{"throttled", []answer{refusal(429, "slow down")}, "abc abc de", 5, ""},
		{"bad batch", []answer{refusal(400, "name too long")}, "abc de", 2, "name too long"},
		{"bad gateway", []answer{refusal(502, ""), refusal(504, "")}, "abc abc abc de", 5, ""},
		{"unavailable, quoting another's error", []answer{refusal(503, "dial tcp: connection refused; x509: 401 Unauthorized")}, "abc abc de", 5, ""},
		{"bad batch, quoting another's error", []answer{refusal(400, "lookup failed")}, "abc de", 2, "400 Bad Request: lookup failed"},
		{"internal error", []answer{refusal(500, "deadline exceeded")}, "abc de", 2, "500 Internal Server Error: deadline exceeded"},
		{"partial success", []answer{partialSuccess(2, "too old")}, "abc de", 3, "too old"},
		{"rejections add up", []answer{partialSuccess(2, "old"), partialSuccess(1, "old")}, "abc de", 2, "rejected 3 spans"},
		{"more rejected than sent", []answer{partialSuccess(99, "old")}, "abc de", 2, "rejected 3 spans"},
		{"only a warning", []answer{partialSuccess(0, "deprecated")}, "abc de", 5, ""},
		{"unauthorized", []answer{refusal(401, "who?")}, "abc", 0, "OTEL_EXPORTER_OTLP_HEADERS"},
		{"wrong path", []answer{refusal(404, "where?")}, "abc", 0, "no OTLP at that path"},
	} {
		t.Run(c.name, func(t *testing.T) {
			server := newCollector(t, c.first...)
			setVariables(t, "_ENDPOINT="+server.address)
			accepted, err := export(t, patient, "abc", "de")
			if accepted != c.accepted || !strings.Contains(fmt.Sprint(err), cmp.Or(c.err, "<nil>")) {
				t.Errorf("got %d, %v; want %d, %q", accepted, err, c.accepted, c.err)
			}
			server.Lock()
			defer server.Unlock()
			if got := strings.Join(server.batches, " "); got != c.requests {
				t.Errorf("the collector got %q, want %q", got, c.requests)
			}
		})
	}
}

func TestRetryingEnds(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer server.Close()
	setVariables(t, "_ENDPOINT="+server.URL)
	accepted, err := export(t, otlp.RetryPolicy{BatchTimeout: 20 * time.Millisecond}, "abc", "de")
	if accepted != 0 || !strings.Contains(fmt.Sprint(err), server.URL) {
		t.Errorf("got %d, %v; want 0, and an error that names the collector", accepted, err)
	}
}

// While the first batch is held up, small ones are joined, and an urgent one overtakes them.
func TestLiveQueue(t *testing.T) {
	server := newCollector(t)
	setVariables(t, "_ENDPOINT="+server.address)
	endpoint, err := otlp.FromEnvironment("")
	if err != nil {
		t.Fatal(err)
	}
	sender, err := endpoint.Sender(t.Context(), otlp.RetryPolicy{Exiting: make(chan struct{})})
	if err != nil {
		t.Fatal(err)
	}
	server.Lock()
	sender.Send(spansNamed("a"))
	<-server.arrived
	sender.Send(spansNamed("b"))
	sender.Send(spansNamed("c"))
	sender.SendFirst(spansNamed("P"))
	sender.SendFirst(spansNamed("S"))
	sender.Send(spansNamed("")) // taken only after the one before it is in the queue
	server.Unlock()
	if accepted, err := sender.Close(); accepted != 5 || err != nil || strings.Join(server.batches, " ") != "a P S bc" {
		t.Errorf("got %d, %v, and the requests %q", accepted, err, server.batches)
	}
}

func TestAnswerIsShownWithoutSecretsOrControlCharacters(t *testing.T) {
	const echo = "unknown: hunter2 dXNlcjpodW50ZXIy t0ken\x1b[2J"
	for _, a := range []answer{refusal(400, echo), partialSuccess(1, echo)} {
		setVariables(t, "_ENDPOINT=http://user:hunter2@"+newCollector(t, a).address, "_HEADERS=key=Bearer%20t0ken")
		if _, err := export(t, patient, "a"); !strings.Contains(fmt.Sprint(err), "unknown: … … …?[2J") {
			t.Errorf("status %d: got %q", a.status, err)
		}
	}
}

func TestProbe(t *testing.T) {
	setVariables(t)
	endpoint, err := otlp.FromEnvironment(newCollector(t, refusal(403, "no")).address)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"refused the credentials", "<nil>"} {
		if err := endpoint.Probe(t.Context()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNotSent(t *testing.T) {
	for accepted, want := range map[int]string{0: "no spans were sent: EOF", 1200: "only 1,200 of the spans were sent: EOF"} {
		if err := otlp.NotSent(accepted, io.EOF); err.Error() != want || !errors.Is(err, io.EOF) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
