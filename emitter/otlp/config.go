// Package otlp delivers spans to a collector or a file, and metrics to a collector.
// The package sends the requests itself, because the SDK's exporters take any
// page for a success and report failures only as text. It imports only text and version.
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

// Endpoint is a collector of one signal, and how to talk to it.
type Endpoint struct {
	// Warnings are about settings that do not stop an export.
	Warnings []string

	signal   *signal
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
func Local() (*Endpoint, error) { return traces.endpoint(traces.localAddress()) }

// FromEnvironment reads the OTEL_ variables of traces.
// A non-empty address takes the place of OTEL_EXPORTER_OTLP_ENDPOINT. No error
// quotes the address, which may hold a password.
func FromEnvironment(address string) (*Endpoint, error) {
	if address == "" {
		if traces.setting("ENDPOINT") == "" {
			return nil, ErrNoEndpoint
		}
		if err := traces.checkEnabled(); err != nil {
			return nil, err
		}
	}
	return traces.endpoint(address)
}

// MetricsFromEnvironment reads the OTEL_ variables of metrics. OTEL_EXPORTER_OTLP_ENDPOINT
// alone does not turn them on, since it is often Jaeger's, which takes none.
// tool/exit.c has the same rule, for record mode.
func MetricsFromEnvironment() (*Endpoint, error) {
	if len(metrics.exporters()) == 0 && !metrics.hasOwn("ENDPOINT") {
		return nil, ErrNoEndpoint
	}
	if err := metrics.checkEnabled(); err != nil {
		return nil, err
	}
	if metrics.setting("ENDPOINT") == "" {
		return metrics.endpoint(metrics.localAddress())
	}
	return metrics.endpoint("")
}

// Getenv returns a variable without the spaces around it.
func Getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

const variablePrefix = "OTEL_EXPORTER_OTLP_"

// hasOwn reports whether an exporter's variable is set in its form for this signal.
func (s *signal) hasOwn(name string) bool { return Getenv(variablePrefix+s.name+"_"+name) != "" }

// variable is the form of an exporter's variable that counts: the signal's own, or else the general one.
func (s *signal) variable(name string) string {
	if s.hasOwn(name) {
		return variablePrefix + s.name + "_" + name
	}
	return variablePrefix + name
}

func (s *signal) setting(name string) string { return Getenv(s.variable(name)) }

func (s *signal) localAddress() string {
	if strings.EqualFold(s.setting("PROTOCOL"), protocolGRPC) {
		return "http://localhost:4317"
	}
	return "http://localhost:4318"
}

// endpoint takes the address from the variables if none is given.
func (s *signal) endpoint(address string) (*Endpoint, error) {
	exact := address == "" && s.hasOwn("ENDPOINT")
	address = cmp.Or(address, s.setting("ENDPOINT"))
	e := &Endpoint{signal: s, protocol: cmp.Or(strings.ToLower(s.setting("PROTOCOL")), protocolProtobuf)}
	if !slices.Contains([]string{protocolProtobuf, protocolJSON, protocolGRPC}, e.protocol) {
		return nil, fmt.Errorf("%s=%s is not http/protobuf, http/json or grpc",
			s.variable("PROTOCOL"), text.Line(e.protocol))
	}
	var err error
	e.tls, err = s.loadCertificates()
	if err != nil {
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

func (s *signal) exporterVariable() string { return "OTEL_" + s.name + "_EXPORTER" }

func (s *signal) exporters() []string {
	list := strings.ToLower(Getenv(s.exporterVariable()))
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

func (s *signal) checkEnabled() error {
	switch exporters := s.exporters(); {
	case strings.EqualFold(Getenv("OTEL_SDK_DISABLED"), "true"):
		return fmt.Errorf("%w by OTEL_SDK_DISABLED", ErrDisabled)
	case slices.Contains(exporters, "none"):
		return fmt.Errorf("%w by %s", ErrDisabled, s.exporterVariable())
	case len(exporters) > 0 && !slices.Contains(exporters, "otlp"):
		return fmt.Errorf("%s=%s is not otlp or none", s.exporterVariable(), Getenv(s.exporterVariable()))
	}
	return nil
}

func (e *Endpoint) parseAddress(address string, exact bool) error {
	// The SDK would assume https, and a stock Jaeger speaks plain text.
	if !strings.Contains(address, "://") {
		if strings.EqualFold(e.signal.setting("INSECURE"), "false") || e.tls != nil {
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
	if !exact && !strings.HasSuffix(u.Path, e.signal.path) {
		u.Path = strings.TrimSuffix(u.Path, traces.path) // the general endpoint may have been written for traces
		u = u.JoinPath(e.signal.path)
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
	for i, pair := range strings.Split(e.signal.setting("HEADERS"), ",") {
		if strings.TrimSpace(pair) == "" {
			continue
		}
		key, value, ok := strings.Cut(pair, "=")
		key = strings.ToLower(strings.TrimSpace(key))
		value = strings.TrimSpace(value)
		decoded, err := url.PathUnescape(value)
		if !ok || err != nil || !httpguts.ValidHeaderFieldName(key) || !httpguts.ValidHeaderFieldValue(decoded) {
			return fmt.Errorf("entry %d of %s is not name=value with a percent-encoded value",
				i+1, e.signal.variable("HEADERS"))
		}
		e.headers[key] = decoded
		e.secrets = append(e.secrets, value, decoded)
		e.secrets = append(e.secrets, strings.Fields(decoded)...)
	}
	// A secret that is a part of another must not break that one up before it is found.
	slices.SortFunc(e.secrets, func(a, b string) int { return len(b) - len(a) })
	return nil
}

// parseTuning reads the settings for which the specification wants a bad value ignored.
func (e *Endpoint) parseTuning() {
	compression := strings.ToLower(e.signal.setting("COMPRESSION"))
	e.gzip = compression == "gzip"
	if !e.gzip && compression != "none" && compression != "" {
		e.Warn("%s=%s is not gzip or none; using none", e.signal.variable("COMPRESSION"), text.Line(compression))
	}
	const defaultTimeout = 10000
	timeout := cmp.Or(e.signal.setting("TIMEOUT"), strconv.Itoa(defaultTimeout))
	milliseconds, err := strconv.ParseUint(timeout, 10, 32)
	if err != nil {
		milliseconds = defaultTimeout
		e.Warn("%s=%s is not a number of milliseconds; using %d",
			e.signal.variable("TIMEOUT"), text.Line(timeout), milliseconds)
	}
	e.timeout = time.Duration(milliseconds) * time.Millisecond
}

// warnOfClearText is for an endpoint that had no scheme, so that the user may expect TLS.
func (e *Endpoint) warnOfClearText() {
	host := e.url.Hostname()
	ip := net.ParseIP(host)
	local := strings.EqualFold(host, "localhost") || host == "" || ip.IsLoopback() || ip.IsUnspecified()
	meant := strings.EqualFold(e.signal.setting("INSECURE"), "true")
	if len(e.headers) > 0 && e.url.Scheme == "http" && !local && !meant {
		e.Warn("the OTLP endpoint has no scheme, so its headers or password go to %s in clear text; "+
			"begin it with https://, or with http:// if that is meant", e.url.Host)
	}
}

// Warn adds to Warnings.
func (e *Endpoint) Warn(format string, args ...any) {
	e.Warnings = append(e.Warnings, fmt.Sprintf(format, args...))
}

// String is the endpoint without anything secret.
func (e *Endpoint) String() string { return e.url.Scheme + "://" + e.url.Host }

// reason is the collector's own for a rejection, fit for a message.
func (e *Endpoint) reason(words string) string { return cmp.Or(e.quote(words), "it gave no reason") }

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
