package e2e

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// collector keeps the bytes of each span that it accepts, with its resource.
type collector struct {
	collectorpb.UnimplementedTraceServiceServer
	// intercept may answer the nth request itself.
	intercept func(n int, w http.ResponseWriter, r *http.Request) bool

	mu       sync.Mutex
	requests int
	spans    map[string]bool
}

func (c *collector) Export(_ context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spans == nil {
		c.spans = map[string]bool{}
	}
	for _, resource := range request.ResourceSpans {
		prefix, _ := proto.Marshal(resource.Resource)
		for _, span := range resource.ScopeSpans[0].Spans {
			data, _ := proto.Marshal(span)
			c.spans[string(prefix)+string(data)] = true
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	c.mu.Lock()
	c.requests++
	n := c.requests
	c.mu.Unlock()
	if c.intercept != nil && c.intercept(n, w, r) {
		return
	}
	var request collectorpb.ExportTraceServiceRequest
	if r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	_, _ = c.Export(r.Context(), &request)
}

func (c *collector) count() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.spans)
}

func listen(t *testing.T, address string) net.Listener {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	return listener
}

// serve starts the collector on loopback, and returns its address and a way to stop it.
func (c *collector) serve(t *testing.T, protocol, address string) (string, func()) {
	listener := listen(t, address)
	var stop func()
	if protocol == "grpc" {
		server := grpc.NewServer()
		collectorpb.RegisterTraceServiceServer(server, c)
		go func() { _ = server.Serve(listener) }()
		stop = server.Stop
	} else {
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: c}}
		server.Start()
		stop = server.Close
	}
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

func (c *collector) url(t *testing.T, protocol string) string {
	address, _ := c.serve(t, protocol, "127.0.0.1:0")
	return "http://" + address
}
