// Package otlp delivers batches of spans: to a collector by the official
// exporters, with retries and plain explanations, or to a file. It imports only text.
package otlp

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

// Endpoint is a collector, and how to talk to it.
type Endpoint struct {
	url     *url.URL // without credentials
	grpc    bool
	headers map[string]string
	secrets []string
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
	if strings.EqualFold(setting("PROTOCOL"), "grpc") {
		return FromEnvironment("http://localhost:4317")
	}
	return FromEnvironment("http://localhost:4318")
}

// setting reads an exporter's variable, in its form for traces first.
func setting(name string) string {
	return cmp.Or(getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), getenv("OTEL_EXPORTER_OTLP_"+name))
}

func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// FromEnvironment reads the OTEL_ variables, also those that the SDK ignores.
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
	e := &Endpoint{}
	switch protocol := strings.ToLower(setting("PROTOCOL")); protocol {
	case "grpc":
		e.grpc = true
	case "", "http/protobuf", "http/json":
	default:
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL=%s is not http/protobuf, http/json or grpc", protocol)
	}
	if err := e.parseAddress(address, exact); err != nil {
		return nil, err
	}
	if err := e.parseHeaders(); err != nil {
		return nil, err
	}
	return e, checkCertificate()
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
		if strings.EqualFold(setting("INSECURE"), "false") || setting("CERTIFICATE") != "" {
			address = "https://" + address
		} else {
			address = "http://" + address
		}
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("the OTLP endpoint is not a URL such as http://localhost:4318")
	}
	if !exact && !strings.HasSuffix(u.Path, "/v1/traces") {
		u = u.JoinPath("v1/traces")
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
		key, value, ok := strings.Cut(pair, "=")
		decoded, err := url.PathUnescape(strings.TrimSpace(value))
		if strings.TrimSpace(pair) == "" {
			continue
		}
		if !ok || err != nil || strings.ContainsAny(strings.TrimSpace(key), " :") {
			return fmt.Errorf("entry %d of OTEL_EXPORTER_OTLP_HEADERS is not name=value with a percent-encoded value", i+1)
		}
		e.headers[strings.ToLower(strings.TrimSpace(key))] = decoded
		e.secrets = append(append(e.secrets, decoded), strings.Fields(decoded)...)
	}
	return nil
}

// checkCertificate finds what the SDK would only log, before going on without the CA.
func checkCertificate() error {
	path := setting("CERTIFICATE")
	if path == "" {
		return nil
	}
	data, err := os.ReadFile(path)
	if err == nil && !x509.NewCertPool().AppendCertsFromPEM(data) {
		err = fmt.Errorf("%s holds no PEM certificate", path)
	}
	if err != nil {
		return fmt.Errorf("OTEL_EXPORTER_OTLP_CERTIFICATE: %w", err)
	}
	return nil
}

// String is the endpoint without anything secret.
func (e *Endpoint) String() string { return e.url.Scheme + "://" + e.url.Host }

// redact keeps secrets out of a message; a collector may repeat them in its answer.
func (e *Endpoint) redact(message string) string {
	const shortest = 4 // replacing less would mangle the message and hide nothing
	for _, secret := range e.secrets {
		if len(secret) >= shortest {
			message = strings.ReplaceAll(message, secret, "…")
		}
	}
	return message
}

// Probe sends a request without spans, and explains a failure.
func (e *Endpoint) Probe(ctx context.Context) error {
	client := e.client()
	err := client.Start(ctx)
	if err == nil {
		err = client.UploadTraces(ctx, nil)
		_ = client.Stop(ctx)
	}
	if err != nil {
		return errors.New(e.classify(err).message)
	}
	return nil
}

// client opens no connection until it is used. It makes one attempt for each call.
func (e *Endpoint) client() otlptrace.Client {
	// The SDK's log quotes header values.
	otel.SetLogger(logr.Discard())
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(error) {}))
	if !e.grpc {
		return otlptracehttp.NewClient(otlptracehttp.WithEndpointURL(e.url.String()),
			otlptracehttp.WithHeaders(e.headers), otlptracehttp.WithRetry(otlptracehttp.RetryConfig{}))
	}
	reconnect := backoff.DefaultConfig
	reconnect.BaseDelay, reconnect.MaxDelay = 50*time.Millisecond, time.Second
	return otlptracegrpc.NewClient(otlptracegrpc.WithEndpointURL(e.String()),
		otlptracegrpc.WithHeaders(e.headers), otlptracegrpc.WithRetry(otlptracegrpc.RetryConfig{}),
		otlptracegrpc.WithDialOption(grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 10 * time.Second})))
}
