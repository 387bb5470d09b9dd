package otlp

import (
	"context"
	"errors"
	"math"
	"net"
	"reflect"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"omptel/internal/text"
)

// failure is what one attempt's error means.
type failure struct {
	message     string
	retry       bool
	unreachable bool          // nothing is listening, so waiting at exit is pointless
	wait        time.Duration // what the collector asked for
	answered    bool          // the collector has judged this batch, and may take the next
	rejected    int
}

// causes maps words in the exporters' errors, which have no types for these, to their likely cause.
var causes = []struct {
	words       []string
	cause       string
	unreachable bool
}{
	{[]string{"connection refused"}, "the connection was refused", true},
	{[]string{"no such host", "produced zero addresses", "lookup "}, "its host name is not known", true},
	{[]string{"network is unreachable", "no route to host"}, "its network cannot be reached", true},
	{[]string{"HTTP response to HTTPS client", "does not look like a TLS handshake"}, "it speaks plain text; use http:// in the endpoint", false},
	{[]string{"HTTP request to an HTTPS server", "HTTP request was sent to HTTPS port"}, "it speaks TLS; use https:// in the endpoint", false},
	{[]string{"unknown authority"}, "its certificate is not trusted; set OTEL_EXPORTER_OTLP_CERTIFICATE to its CA's", false},
	{[]string{"x509: "}, "", false},
	{[]string{"malformed HTTP"}, "it seems to speak gRPC; use port 4318, or set OTEL_EXPORTER_OTLP_PROTOCOL=grpc", false},
	{[]string{"frame too large", "unexpected HTTP status code", "looked like an HTTP/1.1 header"},
		"it seems to speak HTTP and not gRPC; use port 4317, or set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf", false},
	{[]string{"401 Unauthorized", "403 Forbidden", "Unauthenticated", "PermissionDenied"},
		"it refused the credentials; check OTEL_EXPORTER_OTLP_HEADERS", false},
	{[]string{"404 Not Found", "405 Method Not Allowed"}, "it takes no OTLP at that path; Jaeger does on port 4318", false},
}

func (e *Endpoint) classify(err error) failure {
	raw := err.Error()
	f := failure{message: text.Shorten(text.Line(e.redact(strings.TrimPrefix(raw, "traces export: "))), 300)}
	if rejected, ok := errorField(err, "RejectedItems"); ok {
		f.answered, f.rejected = true, int(rejected)
		return f
	}
	for _, c := range causes {
		for _, word := range c.words {
			if strings.Contains(raw, word) {
				if c.cause != "" {
					f.message = c.cause
				}
				f.retry, f.unreachable = c.unreachable, c.unreachable
				return f
			}
		}
	}

	throttle, retryable := errorField(err, "throttle")
	_, network := errors.AsType[net.Error](err)
	f.retry, f.wait = retryable || network || errors.Is(err, context.DeadlineExceeded), time.Duration(throttle)
	if s, ok := status.FromError(err); ok {
		for _, detail := range s.Details() {
			if info, ok := detail.(*errdetails.RetryInfo); ok {
				f.retry, f.wait = true, info.GetRetryDelay().AsDuration()
			}
		}
		switch s.Code() {
		case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
			f.retry = true
		}
	}
	if !f.retry && (strings.Contains(raw, "failed to send to") || e.grpc) {
		f.answered, f.rejected = true, math.MaxInt
	}
	switch port := e.url.Port(); {
	case strings.Contains(raw, "retry-able request failure: body"):
		f.message = "it is overloaded or unavailable"
	case strings.Contains(raw, "exporter export timeout"), strings.Contains(raw, "eadline"):
		f.message = "it does not answer"
	case e.grpc && port == "4318":
		f.message += "; port 4318 is for HTTP, and 4317 for gRPC"
	case !e.grpc && port == "4317":
		f.message += "; port 4317 is for gRPC, and 4318 for HTTP"
	}
	return f
}

// errorField reads a number from an error in the chain. The exporters keep
// Retry-After and the count of rejected spans in types that they do not export.
func errorField(err error, name string) (int64, bool) {
	if v := reflect.ValueOf(err); v.Kind() == reflect.Struct {
		if field := v.FieldByName(name); field.IsValid() && field.CanInt() {
			return field.Int(), true
		}
	}
	inner := []error{errors.Unwrap(err)}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		inner = joined.Unwrap()
	}
	for _, e := range inner {
		if e != nil {
			if n, ok := errorField(e, name); ok {
				return n, true
			}
		}
	}
	return 0, false
}
