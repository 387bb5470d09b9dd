package otlp

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"
)

// failure is what went wrong with one attempt.
type failure struct {
	kind    failureKind
	message string
	wait    time.Duration // what the collector asked for before the next attempt
}

// failureKind says what to do next.
type failureKind int

const (
	permanent   failureKind = iota // no batch will get through until someone mends the cause
	badBatch                       // the collector has judged this batch, and may take the next
	temporary                      // the same batch may get through later
	unreachable                    // the same, but nothing listens now
)

// Likely causes that both transports meet.
const (
	noAnswer   = "it does not answer"
	overloaded = "it is overloaded or unavailable"
	speaksGRPC = "it seems to speak gRPC; use port 4318, or set OTEL_EXPORTER_OTLP_PROTOCOL=grpc"
	speaksHTTP = "it seems to speak HTTP and not gRPC; use port 4317, or set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"
)

func (e *Endpoint) badCredentials() string {
	return "it refused the credentials; check " + e.signal.variable("HEADERS")
}

// answered is the failure for an answer: its likely cause, then its status and the collector's own words.
func (e *Endpoint) answered(kind failureKind, cause, status, words string) *failure {
	message := status
	words = e.quote(words)
	if words != "" {
		message += ": " + words
	}
	if cause != "" {
		message = cause + " (" + message + ")"
	}
	return &failure{kind: kind, message: message}
}

// unanswered is the failure for an error of the connection.
func (e *Endpoint) unanswered(err error) *failure {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // the URL's path may hold a key
	}
	kind, message := temporary, "the connection failed: "+e.quote(err.Error())
	operation, _ := errors.AsType[*net.OpError](err)
	network, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		kind, message = unreachable, "the connection was refused"
	case has[*net.DNSError](err):
		kind, message = unreachable, "its host name is not known"
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH):
		kind, message = unreachable, "its network cannot be reached"
	case has[wrongProtocol](err):
		protocol, _ := errors.AsType[wrongProtocol](err)
		kind, message = permanent, protocol.Error()
	case errors.Is(err, http.ErrSchemeMismatch), has[tls.RecordHeaderError](err):
		kind, message = permanent, "it speaks plain text; use http:// in the endpoint"
	case has[x509.UnknownAuthorityError](err):
		kind, message = permanent, "its certificate is not trusted; set OTEL_EXPORTER_OTLP_CERTIFICATE to its CA's"
	case has[*tls.CertificateVerificationError](err):
		kind, message = permanent, e.quote(err.Error())
	case operation != nil && operation.Op == tlsAlert:
		alert := e.quote(operation.Err.Error())
		kind = permanent
		message = "it ended the TLS handshake; check OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE (" + alert + ")"
	case errors.Is(err, context.Canceled), network != nil && network.Timeout():
		message = noAnswer
	case e.url.Scheme == "http":
		message += "; if it speaks TLS, use https:// in the endpoint"
	}
	if operation != nil && operation.Op == proxyConnection {
		message = "its proxy cannot be used: " + message
	}
	return &failure{kind: kind, message: message}
}

// The operations by which the standard library marks two kinds of net.OpError.
const (
	tlsAlert        = "remote error"
	proxyConnection = "proxyconnect"
)

func has[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}
