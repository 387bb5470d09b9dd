// Package otlp delivers batches of spans to a collector or a file. It speaks the
// protocol itself, because the SDK's exporters take any page for a success and
// report failures only as text. It imports only text and version.
package otlp

import (
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"omptel/internal/text"
)

// The values of OTEL_EXPORTER_OTLP_PROTOCOL.
const (
	protocolProtobuf = "http/protobuf"
	protocolJSON     = "http/json"
	protocolGRPC     = "grpc"
)

// Endpoint is a collector, and how to talk to it.
type Endpoint struct {
	// Warnings are about settings that do not stop an export.
	Warnings []string

	url      *url.URL // without credentials
	protocol string
	tls      *tls.Config // nil if no certificate is set
	gzip     bool
	timeout  time.Duration // for one request; 0 is none
	headers  map[string]string
	secrets  []string
}

// Why there is no endpoint.
var (
	ErrNoEndpoint = errors.New("no endpoint is set")
	ErrDisabled   = errors.New("export is turned off")
)

// Unwanted reports whether an error of FromEnvironment only says that the user wants no export.
func Unwanted(err error) bool { return errors.Is(err, ErrNoEndpoint) || errors.Is(err, ErrDisabled) }

// Local is the specification's default endpoint, for a user who has asked to export.
func Local() (*Endpoint, error) {
	if strings.EqualFold(setting("PROTOCOL"), protocolGRPC) {
		return FromEnvironment("http://localhost:4317")
	}
	return FromEnvironment("http://localhost:4318")
}

// setting reads an exporter's variable, in its form for traces first.
func setting(name string) string {
	return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name))
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// FromEnvironment reads the OTEL_ variables.
// A non-empty address takes the place of OTEL_EXPORTER_OTLP_ENDPOINT. No error
// quotes the address, which may hold a password.
func FromEnvironment(address string) (*Endpoint, error) {
	exact := address == "" && getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
	if address == "" {
		if address = setting("ENDPOINT"); address == "" {
			return nil, ErrNoEndpoint
		}
		if err := checkEnabled(); err != nil {
			return nil, err
		}
	}
	e := &Endpoint{protocol: cmp.Or(strings.ToLower(setting("PROTOCOL")), protocolProtobuf)}
	if !slices.Contains([]string{protocolProtobuf, protocolJSON, protocolGRPC}, e.protocol) {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL=%s is not http/protobuf, http/json or grpc", text.Line(e.protocol))
	}
	var err error
	if e.tls, err = loadCertificates(); err != nil {
		return nil, err
	}
	if err := e.parseAddress(address, exact); err != nil {
		return nil, err
	}
	if err := e.parseHeaders(); err != nil {
		return nil, err
	}
	e.parseTuning()
	if !strings.Contains(address, "://") {
		e.warnOfClearText()
	}
	return e, nil
}

func checkEnabled() error {
	exporters := strings.FieldsFunc(strings.ToLower(getenv("OTEL_TRACES_EXPORTER")), func(r rune) bool { return r == ',' || r == ' ' })
	switch {
	case strings.EqualFold(getenv("OTEL_SDK_DISABLED"), "true"):
		return fmt.Errorf("%w by OTEL_SDK_DISABLED", ErrDisabled)
	case slices.Contains(exporters, "none"):
		return fmt.Errorf("%w by OTEL_TRACES_EXPORTER", ErrDisabled)
	case len(exporters) > 0 && !slices.Contains(exporters, "otlp"):
		return fmt.Errorf("OTEL_TRACES_EXPORTER=%s is not otlp or none", getenv("OTEL_TRACES_EXPORTER"))
	}
	return nil
}

func (e *Endpoint) parseAddress(address string, exact bool) error {
	// The SDK would assume https, and a stock Jaeger speaks plain text.
	if !strings.Contains(address, "://") {
		if strings.EqualFold(setting("INSECURE"), "false") || e.tls != nil {
			address = "https://" + address
		} else {
			address = "http://" + address
		}
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the OTLP endpoint is not a URL such as http://localhost:4318")
	}
	if e.tls != nil && u.Scheme == "http" {
		if e.protocol != protocolGRPC {
			return errors.New("a certificate is set, but the OTLP endpoint is plain text; use https:// in it")
		}
		u.Scheme = "https" // as the SDK's gRPC exporter does
	}
	if !exact && !strings.HasSuffix(u.Path, traces.path) {
		u = u.JoinPath(traces.path)
	}
	e.headers = map[string]string{}
	if u.User != nil {
		password, _ := u.User.Password()
		token := base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		e.headers["authorization"] = "Basic " + token
		e.secrets = append(e.secrets, token, password, u.User.Username())
	}
	u.User, u.RawQuery, u.Fragment = nil, "", ""
	e.url = u
	return nil
}

func (e *Endpoint) parseHeaders() error {
	for i, pair := range strings.Split(setting("HEADERS"), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, ok := strings.Cut(pair, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		decoded, err := url.PathUnescape(value)
		if !ok || err != nil || !httpguts.ValidHeaderFieldName(key) || !httpguts.ValidHeaderFieldValue(decoded) {
			return fmt.Errorf("entry %d of OTEL_EXPORTER_OTLP_HEADERS is not name=value with a percent-encoded value", i+1)
		}
		e.headers[key] = decoded
		e.secrets = append(append(e.secrets, value, decoded), strings.Fields(decoded)...)
	}
	// A secret that is a part of another must not break that one up before it is found.
	slices.SortFunc(e.secrets, func(a, b string) int { return len(b) - len(a) })
	return nil
}

// parseTuning reads the settings for which the specification wants a bad value ignored.
func (e *Endpoint) parseTuning() {
	compression := strings.ToLower(setting("COMPRESSION"))
	if e.gzip = compression == "gzip"; !e.gzip && compression != "none" && compression != "" {
		e.warn("OTEL_EXPORTER_OTLP_COMPRESSION=%s is not gzip or none; using none", text.Line(compression))
	}
	const defaultTimeout = 10000
	timeout := cmp.Or(setting("TIMEOUT"), strconv.Itoa(defaultTimeout))
	milliseconds, err := strconv.ParseUint(timeout, 10, 32)
	if err != nil {
		milliseconds = defaultTimeout
		e.warn("OTEL_EXPORTER_OTLP_TIMEOUT=%s is not a number of milliseconds; using %d", text.Line(timeout), milliseconds)
	}
	e.timeout = time.Duration(milliseconds) * time.Millisecond
}

// warnOfClearText is for an endpoint that had no scheme, so that the user may expect TLS.
func (e *Endpoint) warnOfClearText() {
	host := e.url.Hostname()
	ip := net.ParseIP(host)
	local := strings.EqualFold(host, "localhost") || host == "" || ip.IsLoopback() || ip.IsUnspecified()
	if len(e.headers) > 0 && e.url.Scheme == "http" && !local && !strings.EqualFold(setting("INSECURE"), "true") {
		e.warn("the OTLP endpoint has no scheme, so its headers or password go to %s in clear text; begin it with https://, or with http:// if that is meant", e.url.Host)
	}
}

func (e *Endpoint) warn(format string, args ...any) {
	e.Warnings = append(e.Warnings, fmt.Sprintf(format, args...))
}

// String is the endpoint without anything secret.
func (e *Endpoint) String() string { return e.url.Scheme + "://" + e.url.Host }

// quote makes foreign words fit for a message. A collector may repeat a secret in them.
func (e *Endpoint) quote(words string) string {
	const shortest = 4 // replacing less would mangle the message and hide nothing
	for _, secret := range e.secrets {
		if len(secret) >= shortest {
			words = strings.ReplaceAll(words, secret, "…")
		}
	}
	return text.Shorten(text.Line(text.Valid(strings.Join(strings.Fields(words), " "))), 300)
}
