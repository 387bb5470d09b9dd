package otlp_test

import (
	"cmp"
	"compress/gzip"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	"omptel/emitter/otlp"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// expect sends two spans. An empty message stands for no error.
func expect(t *testing.T, accepted int, message string) {
	t.Helper()
	if got, err := export(t, patient, "ab"); got != accepted || !strings.Contains(fmt.Sprint(err), cmp.Or(message, "<nil>")) {
		t.Errorf("got %d, %v; want %d, %q", got, err, accepted, message)
	}
}

func TestWhatCountsAsAnOTLPResponse(t *testing.T) {
	const protobuf, js = "application/x-protobuf", "application/json; charset=utf-8"
	for _, c := range []struct {
		status          int
		mediaType, body string
		accepted        int
		message         string
	}{
		{200, protobuf, "", 2, ""},
		{200, protobuf, "\n\x00", 2, ""},
		{200, "application/octet-stream", "\n\x02\x08\x01", 1, "rejected 1 span: it gave no reason"},
		{200, "text/html", "", 2, ""},
		{202, "", "", 2, ""},
		{204, "", "", 2, ""},
		{200, js, "{}\n", 2, ""},
		{200, js, `{"partialSuccess":{},"newer":1}`, 2, ""},
		{200, js, `{"partialSuccess":{"rejectedSpans":"1","errorMessage":"too old"}}`, 1, "too old"},
		{200, "text/html", "<!doctype html><title>Jaeger UI</title>", 0, "a web page, not with OTLP"},
		{200, js, `{"status":"up"}`, 0, `not OTLP, so it seems to be no collector; Jaeger's is on port 4318 (200 OK: {"status":"up"})`},
		{200, js, `[]`, 0, "not OTLP"},
		{200, "text/plain", "hi", 0, "not OTLP"}, // which happens to be protobuf, of another message
		{200, protobuf, "<html>", 0, "not OTLP"},
		{200, "application/grpc", "", 0, "speak gRPC"},
		{400, js, `{"code":3,"message":"bad id"}`, 0, "400 Bad Request: bad id"},
		{400, "text/plain", "no\ntenant\xff\n", 0, "400 Bad Request: no tenant\uFFFD"},
		{413, "text/html", "<html><title>Too &lt;big&gt;</title><p>x</html>", 0, "413 Request Entity Too Large: Too <big>"},
	} {
		t.Run(fmt.Sprint(c.status, c.body), func(t *testing.T) {
			setVariables(t, "_ENDPOINT="+serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", c.mediaType)
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			}))
			expect(t, c.accepted, c.message)
		})
	}
}

func TestRedirects(t *testing.T) {
	moved := "http://" + newCollector(t).address + "/v1/traces"
	for _, c := range []struct {
		status   int
		to       string
		accepted int
		message  string
	}{
		{308, moved, 2, ""},
		{302, "/login?token=1", 0, "/login, perhaps for a login"},
		{307, "/login?token=1", 0, "/login, perhaps for a login"},
		{301, moved, 0, "redirects to " + moved},
		{307, strings.Replace(moved, "127.0.0.1", "localhost", 1), 0, "redirects to http://localhost"},
	} {
		setVariables(t, "_ENDPOINT="+serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/login" {
				_, _ = io.WriteString(w, "<html>Sign in</html>")
			} else {
				http.Redirect(w, r, c.to, c.status)
			}
		}))
		expect(t, c.accepted, c.message)
	}
}

func TestRetryAfter(t *testing.T) {
	for _, value := range []string{"1", "Mon, 01 Jan 2001 00:00:01 GMT"} {
		var asked atomic.Pointer[time.Time]
		setVariables(t, "_ENDPOINT="+serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if asked.CompareAndSwap(nil, new(time.Now())) {
				w.Header().Set("Date", "Mon, 01 Jan 2001 00:00:00 GMT")
				w.Header().Set("Retry-After", value)
				w.WriteHeader(http.StatusServiceUnavailable)
			} else if time.Since(*asked.Load()) < time.Second {
				t.Errorf("Retry-After: %s was not respected", value)
			}
		}))
		expect(t, 2, "")
	}
}

func TestJSONAndCompression(t *testing.T) {
	setVariables(t, "_PROTOCOL=HTTP/JSON", "_COMPRESSION=GZIP", "_ENDPOINT="+serve(t, func(_ http.ResponseWriter, r *http.Request) {
		unpacked, err := gzip.NewReader(r.Body)
		if err != nil {
			t.Error(err)
			return
		}
		body, _ := io.ReadAll(unpacked)
		if r.Header.Get("Content-Type") != "application/json" || r.Header.Get("Content-Encoding") != "gzip" ||
			!json.Valid(body) || !strings.Contains(string(body), `"name":"b"`) {
			t.Errorf("got %q with %v", body, r.Header)
		}
	}))
	expect(t, 2, "")
}

func TestARequestThatTimesOutIsSentAgain(t *testing.T) {
	var requests atomic.Int32
	setVariables(t, "_TIMEOUT=500", "_ENDPOINT="+serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if requests.Add(1) == 1 {
			<-r.Context().Done()
		}
	}))
	expect(t, 2, "")
}

// grpcCollector fails the first request with an error, and accepts later ones if they have its key.
type grpcCollector struct {
	service.UnimplementedTraceServiceServer
	first error
	key   string
	calls atomic.Int32
}

func (c *grpcCollector) Export(ctx context.Context, r *service.ExportTraceServiceRequest) (*service.ExportTraceServiceResponse, error) {
	if c.calls.Add(1) == 1 && c.first != nil {
		return nil, c.first
	}
	if strings.Join(metadata.ValueFromIncomingContext(ctx, "key"), "") != c.key || r.ResourceSpans[0].ScopeSpans[0].Spans[1].Name != "b" {
		return nil, status.Error(codes.InvalidArgument, "not what was sent")
	}
	return &service.ExportTraceServiceResponse{}, nil
}

// serveGRPC offers no service if c is nil.
func serveGRPC(t *testing.T, c *grpcCollector, options ...grpc.ServerOption) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(options...)
	if c != nil {
		service.RegisterTraceServiceServer(server, c)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestGRPCCodes(t *testing.T) {
	const delay = 400 * time.Millisecond
	throttled, _ := status.New(codes.ResourceExhausted, "slow down").WithDetails(&errdetails.RetryInfo{RetryDelay: durationpb.New(delay)})
	for _, c := range []struct {
		first    error
		accepted int
		message  string
		wait     time.Duration
	}{
		{status.Error(codes.Unavailable, "storage: connection refused"), 2, "", 0},
		{throttled.Err(), 2, "", delay},
		{status.Error(codes.ResourceExhausted, "too large"), 0, "rejected 2 spans: ResourceExhausted: too large", 0},
		{status.Error(codes.InvalidArgument, "lookup failed"), 0, "InvalidArgument: lookup failed", 0},
		{status.Error(codes.Unknown, "storage is full"), 0, "rejected 2 spans: Unknown: storage is full", 0},
		{status.Error(codes.Unauthenticated, "bad key hunter2"), 0, "HEADERS (Unauthenticated: bad key …)", 0},
	} {
		setVariables(t, "_PROTOCOL=grpc", "_HEADERS=Key=hunter2", "_COMPRESSION=gzip", "_ENDPOINT="+serveGRPC(t, &grpcCollector{first: c.first, key: "hunter2"}))
		start := time.Now()
		expect(t, c.accepted, c.message)
		if time.Since(start) < c.wait {
			t.Errorf("%v: the delay was not respected", c.first)
		}
	}
}

func TestServersOfAnotherKind(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>UI</html>") })
	web, rpc := strings.TrimPrefix(serve(t, page), "http://"), serveGRPC(t, nil)
	http2 := httptest.NewUnstartedServer(page)
	http2.Config.Protocols = new(http.Protocols)
	http2.Config.Protocols.SetUnencryptedHTTP2(true)
	http2.Start()
	defer http2.Close()
	for _, c := range []struct{ protocol, endpoint, message string }{
		{"grpc", rpc, "speaks gRPC but takes no OTLP"},
		{"grpc", web, "speak HTTP and not gRPC"},
		{"grpc", http2.URL, "speak HTTP and not gRPC"},
		{"grpc", "https://" + web, "use http://"},
		{"http/protobuf", rpc, "speak gRPC"},
		{"http/protobuf", "https://" + rpc, "use http://"},
	} {
		t.Run(c.protocol+" "+c.message, func(t *testing.T) {
			setVariables(t, "_PROTOCOL="+c.protocol, "_ENDPOINT="+c.endpoint)
			expect(t, 0, c.message)
		})
	}
}

// newCertificate writes a self-signed certificate for 127.0.0.1, and its key.
func newCertificate(t *testing.T) (certificate, key string) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	secret, _ := x509.MarshalPKCS8PrivateKey(private)
	save := func(kind string, data []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	return save("CERTIFICATE", signed), save("PRIVATE KEY", secret)
}

func TestClientCertificates(t *testing.T) {
	certificate, key := newCertificate(t)
	pair, err := tls.LoadX509KeyPair(certificate, key)
	if err != nil {
		t.Fatal(err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert}
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	web.TLS, web.Config.ErrorLog = config, log.New(io.Discard, "", 0)
	web.StartTLS()
	defer web.Close()
	rpc := "https://" + serveGRPC(t, &grpcCollector{}, grpc.Creds(credentials.NewTLS(config)))
	for protocol, endpoint := range map[string]string{"http/protobuf": web.URL, "grpc": rpc} {
		t.Run(protocol, func(t *testing.T) {
			setVariables(t, "_PROTOCOL="+protocol, "_ENDPOINT="+endpoint)
			expect(t, 0, "its certificate is not trusted")
			t.Setenv("OTEL_EXPORTER_OTLP_CERTIFICATE", certificate)
			expect(t, 0, "check OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE")
			t.Setenv("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", certificate)
			t.Setenv("OTEL_EXPORTER_OTLP_TRACES_CLIENT_KEY", key)
			expect(t, 2, "")
		})
	}

	_, otherKey := newCertificate(t)
	for _, c := range []struct{ endpoint, certificate, key, want string }{
		{web.URL, certificate, "", "must be set together"},
		{web.URL, "", key, "must be set together"},
		{web.URL, certificate + ".absent", key, "no such file"},
		{web.URL, certificate, filepath.Dir(key), "is a directory"},
		{web.URL, certificate, otherKey, "does not match"},
		{"http://localhost:1", certificate, key, "use https://"},
	} {
		setVariables(t, "_ENDPOINT="+c.endpoint, "_CLIENT_CERTIFICATE="+c.certificate, "_CLIENT_KEY="+c.key)
		if _, err := otlp.FromEnvironment(""); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
