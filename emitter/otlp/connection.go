package otlp

import (
	"bytes"
	"context"
	"net"
	"sync/atomic"
)

// wrongProtocol is the error for a server whose first bytes are of another protocol.
type wrongProtocol string

func (w wrongProtocol) Error() string { return string(w) }

// wireProtocol is what a server's first bytes show.
type wireProtocol int

const (
	unknownWire wireProtocol = iota
	http1Wire
	http2Wire
	tlsWire
)

// recognize needs the first five bytes.
func recognize(first []byte) wireProtocol {
	const settingsFrame, alertRecord, handshakeRecord, tlsMajor = 4, 21, 22, 3
	switch {
	case bytes.HasPrefix(first, []byte("HTTP/")):
		return http1Wire
	case first[0] == 0 && first[3] == settingsFrame:
		return http2Wire
	case (first[0] == alertRecord || first[0] == handshakeRecord) && first[1] == tlsMajor:
		return tlsWire
	}
	return unknownWire
}

var adviceFor = map[wireProtocol]wrongProtocol{
	unknownWire: "it speaks neither HTTP nor gRPC; Jaeger takes OTLP on ports 4318 and 4317",
	http1Wire:   speaksHTTP,
	http2Wire:   speaksGRPC,
	tlsWire:     "it speaks TLS; use https:// in the endpoint",
}

// connectionWatch keeps the error with which the latest connection failed before
// the server had spoken. The clients of HTTP and gRPC pass on only its text.
type connectionWatch struct{ latest atomic.Pointer[error] }

func (w *connectionWatch) record(err error) { w.latest.Store(&err) }

func (w *connectionWatch) err() error {
	if err := w.latest.Load(); err != nil {
		return *err
	}
	return nil
}

func (w *connectionWatch) dial(ctx context.Context, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	w.record(err)
	return conn, err
}

// expect returns a connection whose first read fails if the server speaks another protocol.
func (w *connectionWatch) expect(conn net.Conn, protocol wireProtocol) net.Conn {
	return &watchedConn{Conn: conn, watch: w, expected: protocol}
}

type watchedConn struct {
	net.Conn
	watch    *connectionWatch
	expected wireProtocol
	heard    bool
}

func (c *watchedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.heard {
		return n, err
	}
	c.heard = true
	if n >= len("HTTP/") {
		if spoken := recognize(p); spoken != c.expected {
			n, err = 0, adviceFor[spoken]
		}
	}
	c.watch.record(err)
	return n, err
}
