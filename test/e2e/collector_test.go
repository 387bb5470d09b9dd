package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	collectorpb "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	commonpb "go.opentelemetry.io/proto/otlp/common/v1"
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
	// How many spans had come before the request with the first process span, and its summaries.
	beforeProcess, summaries int
	hasProcess               bool
	summedKernels            int64 // of all summaries
}

func (c *collector) Export(_ context.Context, request *collectorpb.ExportTraceServiceRequest) (*collectorpb.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.spans == nil {
		c.spans = map[string]bool{}
	}
	before := len(c.spans)
	for _, resource := range request.ResourceSpans {
		prefix, _ := proto.Marshal(resource.Resource)
		for _, span := range resource.ScopeSpans[0].Spans {
			data, _ := proto.Marshal(span)
			c.spans[string(prefix)+string(data)] = true
			if !c.hasProcess && slices.ContainsFunc(span.Attributes, isProcessKind) {
				c.hasProcess, c.beforeProcess = true, before
			}
			for _, a := range span.Attributes {
				if a.Key == "omp.kernels" {
					c.summedKernels += a.Value.GetIntValue()
				}
			}
			if c.beforeProcess == before && strings.HasSuffix(span.Name, "(total)") {
				c.summaries++
			}
		}
	}
	return &collectorpb.ExportTraceServiceResponse{}, nil
}

func isProcessKind(a *commonpb.KeyValue) bool {
	return a.Key == "omp.kind" && a.Value.GetStringValue() == "process"
}

func (c *collector) sawProcess() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasProcess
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

// deadURL is a port on loopback that the test holds and that refuses connections.
func deadURL(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Close(socket) })
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint("http://127.0.0.1:", address.(*syscall.SockaddrInet4).Port)
}
