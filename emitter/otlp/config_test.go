package otlp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"omptel/emitter/otlp"
)

// setVariables replaces all OTEL_ variables. A name that begins with _ follows OTEL_EXPORTER_OTLP.
func setVariables(t *testing.T, assignments ...string) {
	for _, assignment := range os.Environ() {
		if name, _, _ := strings.Cut(assignment, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, assignment := range assignments {
		if strings.HasPrefix(assignment, "_") {
			assignment = "OTEL_EXPORTER_OTLP" + assignment
		}
		name, value, _ := strings.Cut(assignment, "=")
		t.Setenv(name, value)
	}
}

// Reading an endpoint opens no connection, so nothing needs to listen at these addresses.
func TestEndpoint(t *testing.T) {
	for _, c := range []struct{ name, variables, flag, want string }{
		{"URL", "_ENDPOINT=https://localhost:1", "", "https://localhost:1"},
		{"no scheme", "_ENDPOINT=localhost:1", "", "http://localhost:1"},
		{"no scheme, not insecure", "_ENDPOINT=localhost:1 _INSECURE=False", "", "https://localhost:1"},
		{"IPv6", "_ENDPOINT=[::1]:1", "", "http://[::1]:1"},
		{"secrets are not shown", "_ENDPOINT=http://me:hunter2@localhost:1/key?token=2", "", "http://localhost:1"},
		{"traces form first", "_ENDPOINT=localhost:1 _TRACES_ENDPOINT=localhost:2", "", "http://localhost:2"},
		{"flag first", "_TRACES_ENDPOINT=localhost:2 OTEL_SDK_DISABLED=true", "localhost:3", "http://localhost:3"},
		{"one of several exporters", "_ENDPOINT=localhost:1 OTEL_TRACES_EXPORTER=console,OTLP", "", "http://localhost:1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			setVariables(t, strings.Fields(c.variables)...)
			if got, err := otlp.FromEnvironment(c.flag); err != nil || got.String() != c.want {
				t.Errorf("got %v, %v; want %s", got, err, c.want)
			}
		})
	}
}

// Only the settings are read here: nothing connects to these hosts.
func TestWarnings(t *testing.T) {
	for variables, want := range map[string]string{
		"_ENDPOINT=collector.invalid:4318 _HEADERS=key=hunter2":                 "collector.invalid:4318 in clear text",
		"_ENDPOINT=me:hunter2@192.0.2.1:4317 _PROTOCOL=grpc":                    "192.0.2.1:4317 in clear text",
		"_ENDPOINT=collector.invalid:4318":                                      "",
		"_ENDPOINT=http://collector.invalid:4318 _HEADERS=key=hunter2":          "",
		"_ENDPOINT=collector.invalid:4318 _HEADERS=key=hunter2 _INSECURE=false": "",
		"_ENDPOINT=collector.invalid:4318 _HEADERS=key=hunter2 _INSECURE=true":  "",
		"_ENDPOINT=LocalHost:1 _HEADERS=key=hunter2":                            "",
		"_ENDPOINT=[::1]:1 _HEADERS=key=hunter2":                                "",
		"_ENDPOINT=localhost:1 _COMPRESSION=zstd":                               "COMPRESSION=zstd is not",
		"_ENDPOINT=localhost:1 _TIMEOUT=5s":                                     "TIMEOUT=5s is not",
	} {
		setVariables(t, strings.Fields(variables)...)
		endpoint, err := otlp.FromEnvironment("")
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(endpoint.Warnings, ""); !strings.Contains(got, want) || (got == "") != (want == "") || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", variables, got, want)
		}
	}
}

func TestLocalEndpointFollowsTheProtocol(t *testing.T) {
	for protocol, want := range map[string]string{"": "http://localhost:4318", "gRPC": "http://localhost:4317"} {
		setVariables(t, "_PROTOCOL="+protocol)
		if got, err := otlp.Local(); err != nil || got.String() != want {
			t.Errorf("protocol %q: got %v, %v; want %s", protocol, got, err, want)
		}
	}
}

func TestSettingsThatGiveNoEndpoint(t *testing.T) {
	notPEM := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(notPEM, []byte("text"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		variable, want string
		unwanted       bool
	}{
		{"_ENDPOINT= ", "no endpoint is set", true},
		{"OTEL_SDK_DISABLED=TRUE", "turned off by OTEL_SDK_DISABLED", true},
		{"OTEL_TRACES_EXPORTER=none", "turned off by OTEL_TRACES_EXPORTER", true},
		{"OTEL_TRACES_EXPORTER=zipkin", "OTEL_TRACES_EXPORTER=zipkin is not", false},
		{"_PROTOCOL=thrift", "PROTOCOL=thrift is not", false},
		{"_ENDPOINT=ftp://me:hunter2@localhost", "is not a URL", false},
		{"_ENDPOINT=http://me:hunter2@localhost:port", "is not a URL", false},
		{"_ENDPOINT=http://", "is not a URL", false},
		{"_HEADERS=a=1,hunter2", "entry 2 of OTEL_EXPORTER_OTLP_HEADERS", false},
		{"_HEADERS=a=hunter2%", "entry 1 of OTEL_EXPORTER_OTLP_HEADERS", false},
		{"_HEADERS=Authorization: Basic hunter2==", "entry 1 of OTEL_EXPORTER_OTLP_HEADERS", false},
		{"_HEADERS==hunter2", "entry 1 of OTEL_EXPORTER_OTLP_HEADERS", false},
		{"_HEADERS=a=hunter2%0Ab", "entry 1 of OTEL_EXPORTER_OTLP_HEADERS", false},
		{"_CERTIFICATE=" + notPEM, "holds no PEM certificate", false},
		{"_CERTIFICATE=" + notPEM + ".absent", "no such file", false},
	} {
		setVariables(t, "_ENDPOINT=localhost:1", c.variable)
		_, err := otlp.FromEnvironment("")
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") || otlp.Unwanted(err) != c.unwanted {
			t.Errorf("%s: got %v (unwanted: %t); want %q (%t), and no password", c.variable, err, otlp.Unwanted(err), c.want, c.unwanted)
		}
	}
}

// Nothing is sent here, so nothing needs to listen at the default address.
func TestEndpointOfMetrics(t *testing.T) {
	for variables, want := range map[string]string{
		"":                      "no endpoint is set",
		"_ENDPOINT=localhost:1": "no endpoint is set",
		"_ENDPOINT=localhost:1 _METRICS_ENDPOINT=localhost:2":                 "http://localhost:2",
		"_METRICS_ENDPOINT=localhost:2 OTEL_TRACES_EXPORTER=none":             "http://localhost:2",
		"_ENDPOINT=localhost:1 OTEL_METRICS_EXPORTER=console,OTLP":            "http://localhost:1",
		"_TRACES_ENDPOINT=localhost:1 OTEL_METRICS_EXPORTER=otlp":             "http://localhost:4318",
		"OTEL_METRICS_EXPORTER=otlp _METRICS_PROTOCOL=gRPC":                   "http://localhost:4317",
		"_METRICS_ENDPOINT=localhost:2 _METRICS_INSECURE=false":               "https://localhost:2",
		"_METRICS_ENDPOINT=localhost:2 _TRACES_HEADERS=bad":                   "http://localhost:2",
		"_METRICS_ENDPOINT=localhost:2 _METRICS_HEADERS=bad":                  "entry 1 of OTEL_EXPORTER_OTLP_METRICS_HEADERS is not",
		"_METRICS_ENDPOINT=localhost:2 _METRICS_CERTIFICATE=/absent":          "OTEL_EXPORTER_OTLP_METRICS_CERTIFICATE: open /absent",
		"_METRICS_ENDPOINT=localhost:2 OTEL_METRICS_EXPORTER=None":            "export is turned off by OTEL_METRICS_EXPORTER",
		"OTEL_METRICS_EXPORTER=otlp OTEL_SDK_DISABLED=true":                   "export is turned off by OTEL_SDK_DISABLED",
		"_METRICS_ENDPOINT=localhost:2 OTEL_METRICS_EXPORTER=prometheus":      "OTEL_METRICS_EXPORTER=prometheus is not otlp or none",
		"_METRICS_ENDPOINT=localhost:2 _PROTOCOL=grpc _METRICS_PROTOCOL=none": "OTEL_EXPORTER_OTLP_METRICS_PROTOCOL=none is not",
	} {
		setVariables(t, strings.Fields(variables)...)
		endpoint, err := otlp.MetricsFromEnvironment()
		if got := fmt.Sprint(err); err == nil && endpoint.String() != want || err != nil && !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %v, %v; want %s", variables, endpoint, err, want)
		}
	}
}
