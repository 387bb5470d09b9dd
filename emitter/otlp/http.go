package otlp

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"html"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const (
	protobufType = "application/x-protobuf"
	jsonType     = "application/json"
	htmlType     = "text/html"
	grpcType     = "application/grpc"

	maxAnswer = 4 << 20
)

// httpTransport speaks OTLP/HTTP.
type httpTransport struct {
	*Endpoint
	client *http.Client
	watch  connectionWatch
}

func newHTTPTransport(e *Endpoint) *httpTransport {
	t := &httpTransport{Endpoint: e}
	connections := http.DefaultTransport.(*http.Transport).Clone()
	connections.TLSClientConfig = e.tls.Clone()
	if !usesProxy(e.url) && e.url.Scheme == "http" {
		connections.DialContext = t.dialPlain
	}
	t.client = &http.Client{Transport: connections, CheckRedirect: checkRedirect}
	return t
}

// usesProxy reports whether HTTP_PROXY or HTTPS_PROXY applies to an address.
func usesProxy(address *url.URL) bool {
	proxy, _ := http.ProxyFromEnvironment(&http.Request{URL: address})
	return proxy != nil
}

func (t *httpTransport) dialPlain(ctx context.Context, _, address string) (net.Conn, error) {
	conn, err := t.watch.dial(ctx, address)
	// Another address comes from a redirect, which may be to TLS.
	if err != nil || address != net.JoinHostPort(t.url.Hostname(), cmp.Or(t.url.Port(), "80")) {
		return conn, err
	}
	return t.watch.expect(conn, http1Wire), nil
}

// checkRedirect follows only a redirect that keeps the data in the request,
// and gives the headers neither to another host nor to plain text.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	last := earlier[len(earlier)-1].URL
	if next.Method != http.MethodPost || len(earlier) >= 10 ||
		next.URL.Hostname() != last.Hostname() || last.Scheme == "https" && next.URL.Scheme != "https" {
		return http.ErrUseLastResponse
	}
	return nil
}

func (t *httpTransport) close() { t.client.CloseIdleConnections() }

func (t *httpTransport) upload(ctx context.Context, data []byte, response proto.Message) *failure {
	ctx, cancel := t.withTimeout(ctx)
	defer cancel()
	request, err := t.newRequest(ctx, data)
	if err != nil {
		return &failure{message: t.quote(err.Error())}
	}
	answer, err := t.client.Do(request)
	if err != nil {
		if first := t.watch.err(); has[wrongProtocol](first) {
			err = first
		}
		return t.unanswered(err)
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxAnswer))
	if err != nil && answer.StatusCode/100 == 2 {
		return t.unanswered(err)
	}
	return t.judge(answer, body, response)
}

func (t *httpTransport) newRequest(ctx context.Context, data []byte) (_ *http.Request, err error) {
	header := http.Header{"User-Agent": {userAgent}}
	for name, value := range t.headers {
		header.Set(name, value)
	}
	header.Set("Content-Type", protobufType)
	if t.protocol == protocolJSON {
		header.Set("Content-Type", jsonType)
		if data, err = t.signal.toJSON(data); err != nil {
			return nil, err
		}
	}
	if t.gzip {
		header.Set("Content-Encoding", "gzip")
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(data) // a buffer cannot fail
		_ = w.Close()
		data = packed.Bytes()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url.String(), bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Host = cmp.Or(header.Get("Host"), request.Host)
	return request, nil
}

// judge goes by the status, as the specification says, and takes a success only with an OTLP response.
func (t *httpTransport) judge(answer *http.Response, body []byte, response proto.Message) *failure {
	code := answer.StatusCode
	mediaType, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
	kind, cause := permanent, ""
	switch {
	case strings.HasPrefix(mediaType, grpcType):
		cause = speaksGRPC
	case code/100 == 2 && decode(mediaType, body, response):
		return nil
	case code/100 == 2 && answer.Request.Response != nil:
		cause = t.redirection(answer.Request.Response)
	case code/100 == 2 && mediaType == htmlType:
		cause = t.signal.webPage
	case code/100 == 2:
		cause = t.signal.notOTLP
	case code/100 == 3:
		cause = t.redirection(answer)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		cause = t.badCredentials()
	case code == http.StatusNotFound, code == http.StatusMethodNotAllowed:
		cause = t.signal.wrongPath
	case code == http.StatusTooManyRequests, code == http.StatusBadGateway,
		code == http.StatusServiceUnavailable, code == http.StatusGatewayTimeout:
		kind, cause = temporary, overloaded
	default:
		kind = badBatch
	}
	statusLine := strings.TrimSpace(fmt.Sprint(code, " ", http.StatusText(code)))
	f := t.answered(kind, cause, statusLine, wordsOf(mediaType, body))
	f.wait = retryAfter(answer.Header)
	return f
}

func (t *httpTransport) redirection(answer *http.Response) string {
	target := "elsewhere"
	if u, err := answer.Location(); err == nil {
		target = "to " + t.quote(u.Scheme+"://"+u.Host+u.Path)
	}
	return "it redirects " + target + ", perhaps for a login; check the endpoint and " + t.signal.variable("HEADERS")
}

// decode reports whether a body is such a message. An empty one is: that is how
// protobuf encodes a full success, and what gateways send with 202 or 204.
func decode(mediaType string, body []byte, message proto.Message) bool {
	switch trimmed := bytes.TrimSpace(body); {
	case len(trimmed) == 0:
		return true
	case trimmed[0] == '{' && protojson.Unmarshal(body, message) == nil:
		return true
	case mediaType == jsonType:
		// A newer collector may add fields, but an object with only unknown ones is another service's.
		lenient := protojson.UnmarshalOptions{DiscardUnknown: true}
		return lenient.Unmarshal(body, message) == nil && proto.Size(message) > 0
	}
	if proto.Unmarshal(body, message) != nil {
		return false
	}
	return mediaType == protobufType || len(message.ProtoReflect().GetUnknown()) == 0
}

var pageTitle = regexp.MustCompile(`(?is)<title[^>]*>(.*?)</title>`)

// wordsOf finds what a body says to people: a Status's message, a page's title, or plain text.
func wordsOf(mediaType string, body []byte) string {
	var s status.Status
	switch {
	case mediaType == htmlType && bytes.Contains(body, []byte("<")):
		if title := pageTitle.FindSubmatch(body); title != nil {
			return html.UnescapeString(string(title[1]))
		}
		return ""
	case decode(mediaType, body, &s) && s.Message != "":
		return s.Message
	case strings.HasPrefix(http.DetectContentType(body), "text/"):
		return string(body)
	}
	return ""
}

// retryAfter reads seconds or a date. A date counts from the server's own clock if that is given.
func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(header.Get("Date")); err == nil {
		return until.Sub(now)
	}
	return time.Until(until)
}
