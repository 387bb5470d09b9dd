package otlp

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// grpcTransport speaks OTLP/gRPC.
type grpcTransport struct {
	*Endpoint
	conn  *grpc.ClientConn
	watch connectionWatch
}

func newGRPCTransport(e *Endpoint) (*grpcTransport, error) {
	t := &grpcTransport{Endpoint: e}
	security := insecure.NewCredentials()
	if e.url.Scheme == "https" {
		security = credentials.NewTLS(e.tls)
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 50*time.Millisecond, time.Second
	options := []grpc.DialOption{
		grpc.WithUserAgent(userAgent),
		grpc.WithTransportCredentials(watchedHandshake{security, &t.watch}),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 10 * time.Second}),
	}
	// gRPC uses HTTPS_PROXY only with its own dialer.
	if !usesProxy(&url.URL{Scheme: "https", Host: e.url.Host}) {
		options = append(options, grpc.WithContextDialer(t.watch.dial))
	}
	if e.gzip {
		options = append(options, grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name)))
	}
	// With passthrough the dialer looks the name up, and so sees that fail too.
	target := url.URL{Scheme: "passthrough", Path: "/" + net.JoinHostPort(e.url.Hostname(), cmp.Or(e.url.Port(), "443"))}
	var err error
	t.conn, err = grpc.NewClient(target.String(), options...)
	return t, err
}

// watchedHandshake shows a connectionWatch the handshake's error, and the bytes that follow it.
type watchedHandshake struct {
	credentials.TransportCredentials
	watch *connectionWatch
}

func (h watchedHandshake) ClientHandshake(
	ctx context.Context, name string, raw net.Conn,
) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := h.TransportCredentials.ClientHandshake(ctx, name, raw)
	h.watch.record(err)
	if err != nil {
		return nil, nil, err
	}
	return h.watch.expect(conn, http2Wire), info, nil
}

func (t *grpcTransport) close() { _ = t.conn.Close() }

func (t *grpcTransport) upload(ctx context.Context, data []byte, response proto.Message) *failure {
	ctx, cancel := t.withTimeout(ctx)
	defer cancel()
	// The request is encoded already, and a message's unknown fields are sent as they are.
	var request emptypb.Empty
	request.ProtoReflect().SetUnknown(data)
	var header, trailer metadata.MD
	ctx = metadata.NewOutgoingContext(ctx, metadata.New(t.headers))
	err := t.conn.Invoke(ctx, t.signal.method, &request, response, grpc.Header(&header), grpc.Trailer(&trailer))
	s := status.Convert(err)
	spokeGRPC := len(header.Get("content-type"))+len(trailer.Get("content-type")) > 0
	switch connectionErr := t.watch.err(); {
	case err == nil:
		return nil
	case spokeGRPC:
	case connectionErr != nil:
		return t.unanswered(connectionErr)
	case s.Code() == codes.DeadlineExceeded, s.Code() == codes.Canceled:
		return &failure{kind: temporary, message: noAnswer}
	case s.Code() == codes.Unknown, s.Code() == codes.Unimplemented:
		return t.answered(permanent, speaksHTTP, s.Code().String(), s.Message())
	}
	return t.judge(s)
}

// judge goes by the code, as the specification says.
func (t *grpcTransport) judge(s *status.Status) *failure {
	var retry *errdetails.RetryInfo
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.RetryInfo); ok {
			retry = info
		}
	}
	kind, cause := badBatch, ""
	switch s.Code() {
	case codes.Unauthenticated, codes.PermissionDenied:
		kind, cause = permanent, t.badCredentials()
	case codes.Unimplemented:
		kind, cause = permanent, t.signal.unimplemented
	case codes.Canceled, codes.DeadlineExceeded, codes.Aborted, codes.OutOfRange, codes.Unavailable, codes.DataLoss:
		kind, cause = temporary, overloaded
	case codes.ResourceExhausted:
		if retry != nil {
			kind, cause = temporary, overloaded
		}
	}
	f := t.answered(kind, cause, s.Code().String(), s.Message())
	f.wait = retry.GetRetryDelay().AsDuration()
	return f
}
