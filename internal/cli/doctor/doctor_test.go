package doctor_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"omptel/internal/cli/doctor"
	"omptel/internal/profile"
)

// expect holds checks against the beginnings of their lines, written as "level: finding".
func expect(t *testing.T, checks doctor.Checks, want ...string) {
	t.Helper()
	if !slices.EqualFunc(checks, want, func(c doctor.Check, want string) bool {
		return strings.HasPrefix(fmt.Sprintf("%s: %s", c.Level, c.Finding), want) && (c.Fix == "") == (c.Level == doctor.OK)
	}) {
		t.Errorf("got %q\nwant %q, with a fix for whatever is not ok", checks, want)
	}
	if failed := strings.Contains(fmt.Sprint(want), "problem: "); checks.Failed() != failed {
		t.Errorf("Failed is %t for %q", checks.Failed(), checks)
	}
}

func TestEnvironment(t *testing.T) {
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/traces" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	defer collector.Close()
	for _, assignment := range os.Environ() {
		if name, _, _ := strings.Cut(assignment, "="); strings.HasPrefix(name, "OTEL_") || strings.HasPrefix(name, "OMP_") {
			t.Setenv(name, "")
		}
	}
	const endpoint, noEndpoint = "OTEL_EXPORTER_OTLP_ENDPOINT", "ok: no endpoint is set"
	for _, c := range []struct {
		variable, value string
		want            []string
	}{
		{"OMP_TOOL", "enabled", []string{noEndpoint}},
		{"OMP_TOOL", " Disabled", []string{"problem: OMP_TOOL= Disabled, so no tool", noEndpoint}},
		{"OMP_TARGET_OFFLOAD", "DISABLED", []string{"problem: OMP_TARGET_OFFLOAD=DISABLED", noEndpoint}},
		{"OMP_TOOL_LIBRARIES", "libsearched.so:/bin/sh:./absent.so", []string{"problem: OMP_TOOL_LIBRARIES names ./absent.so", noEndpoint}},
		{endpoint, collector.URL, []string{"ok: " + collector.URL + " takes spans"}},
		{endpoint, collector.URL + "/wrong", []string{"problem: " + collector.URL + " takes no spans"}},
		{endpoint, "http://", []string{"problem: the OTLP endpoint is not a URL"}},
	} {
		t.Run(c.variable, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			// Whether the library is found depends on where the test's binary lies.
			checks := slices.DeleteFunc(doctor.Environment(t.Context()), func(c doctor.Check) bool { return strings.Contains(c.Finding, "libomptel.so") })
			expect(t, checks, c.want...)
		})
	}
}

func TestProgram(t *testing.T) {
	checks, _ := doctor.Program([]string{"no-such-program"})
	expect(t, checks, "problem: cannot run no-such-program")
	// A shell may start anything, so only the trial can tell.
	checks, _ = doctor.Program([]string{"sh", "-c", "true"})
	expect(t, checks)
}

func TestTrial(t *testing.T) {
	const device, kernels = `"processes": [{"devices": 1}, {"devices": 0}]`, `"totals": {"kernels": 2}`
	_, runtime := doctor.Program([]string{"sh"})
	for _, c := range []struct {
		report  string
		stopped bool
		want    []string
	}{
		{`null`, false, []string{"problem: no process loaded the tool"}},
		{`{"processes": [{"devices": 0}]}`, false, []string{"problem: the runtime found no device"}},
		{`{` + device + `}`, false, []string{"problem: there is a device, but no kernel ran"}},
		{`{` + device + `}`, true, []string{"warning: there is a device, but no kernel ran before"}},
		{`{` + kernels + `, "sites": [{"file": "a.c"}]}`, true, []string{"ok: 2 kernels ran"}},
		{`{` + kernels + `, "sites": [{}, {}]}`, false, []string{"ok: 2 kernels ran", "warning: there is no debug information"}},
	} {
		var r *profile.Profile
		if err := json.Unmarshal([]byte(c.report), &r); err != nil {
			t.Fatal(err)
		}
		expect(t, doctor.Trial(r, c.stopped, runtime), c.want...)
	}
}
