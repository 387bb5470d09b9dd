package otlp

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"omptel/internal/version"
)

const userAgent = "omptel/" + version.Version

// signal is what differs between OTLP's kinds of data.
type signal struct {
	name        string // in the names of variables
	path        string // for HTTP
	method      string // for gRPC
	toJSON      func(request []byte) ([]byte, error)
	newResponse func() proto.Message

	// The likely causes when a server takes no such data.
	webPage, notOTLP, wrongPath, unimplemented string
}

// transport carries requests of one signal. It belongs to one goroutine.
type transport interface {
	// upload makes one attempt with a request in protobuf's encoding. It fills in
	// the response, or says what went wrong.
	upload(ctx context.Context, request []byte, response proto.Message) *failure
	close()
}

// transport opens no connection until it is used.
func (e *Endpoint) transport() (transport, error) {
	if e.protocol == protocolGRPC {
		return newGRPCTransport(e)
	}
	return newHTTPTransport(e), nil
}

// withTimeout applies OTEL_EXPORTER_OTLP_TIMEOUT.
func (e *Endpoint) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, e.timeout)
}

// Probe sends a request without data, and explains a failure.
func (e *Endpoint) Probe(ctx context.Context) error {
	t, err := e.transport()
	if err != nil {
		return err
	}
	defer t.close()
	if f := t.upload(ctx, nil, e.signal.newResponse()); f != nil {
		return errors.New(f.message)
	}
	return nil
}
