// Package doctor finds out why a trace is empty, and says what to do about it.
// It imports profile and the layers below it, launch, and the emitter's settings.
package doctor

import (
	"context"
	"debug/elf"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"omptel/emitter/metrics"
	"omptel/emitter/otlp"
	"omptel/internal/cli/launch"
	"omptel/internal/text"
)

// Level says how a check came out.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Problem Level = "problem"
)

// Check is one thing that was looked at.
type Check struct {
	Level        Level
	Finding, Fix string
}

// Checks is a list of them.
type Checks []Check

func (c *Checks) ok(finding string)           { *c = append(*c, Check{OK, finding, ""}) }
func (c *Checks) warning(finding, fix string) { *c = append(*c, Check{Warning, finding, fix}) }
func (c *Checks) problem(finding, fix string) { *c = append(*c, Check{Problem, finding, fix}) }

// Failed reports whether any check found a problem.
func (c Checks) Failed() bool {
	return slices.ContainsFunc(c, func(check Check) bool { return check.Level == Problem })
}

// Environment checks the variables, and the endpoints that are set.
func Environment(ctx context.Context) (c Checks) {
	for _, off := range []struct{ variable, effect string }{
		{"OMP_TOOL", "no tool is loaded"},
		{"OMP_TARGET_OFFLOAD", "every region runs on the host"},
	} {
		if value := os.Getenv(off.variable); strings.EqualFold(strings.TrimSpace(value), "disabled") {
			c.problem(fmt.Sprintf("%s=%s, so %s", off.variable, value, off.effect), "unset "+off.variable)
		}
	}
	if library, err := launch.Library("libomptel.so"); err != nil {
		c.problem(err.Error(), "install omptel again")
	} else {
		c.ok("the library is " + library)
	}
	for _, path := range strings.FieldsFunc(os.Getenv("OMP_TOOL_LIBRARIES"), func(r rune) bool { return r == ':' }) {
		if _, err := os.Stat(path); err != nil && strings.Contains(path, "/") {
			c.problem("OMP_TOOL_LIBRARIES names "+path+", which is not there",
				"give the library's absolute path, or use omptel run")
		}
	}
	c.checkEndpoints(ctx)
	return c
}

// Observer checks whether this build of omptel has what --accesses needs.
func Observer() (c Checks) {
	if _, valgrind, err := launch.Observer(); err != nil {
		c.warning("run --accesses cannot be used", err.Error())
	} else {
		c.ok("run --accesses can be used: its observer has Valgrind " + valgrind)
	}
	return c
}

func (c *Checks) checkEndpoints(ctx context.Context) {
	switch endpoint, err := otlp.FromEnvironment(""); {
	case otlp.Unwanted(err):
		c.ok(err.Error() + ", so traces go only to the journal")
	case err != nil:
		c.problem(err.Error(), "correct that variable")
	default:
		c.probe(ctx, endpoint, "spans", "start Jaeger there, or correct OTEL_EXPORTER_OTLP_ENDPOINT")
	}
	if config, err := metrics.FromEnvironment(); err == nil {
		c.probe(ctx, config.Endpoint, "metrics",
			"start Prometheus there, or correct OTEL_EXPORTER_OTLP_METRICS_ENDPOINT")
	} else if !otlp.Unwanted(err) {
		c.problem("no metrics can be sent: "+err.Error(), "correct that variable")
	}
}

// probe asks an endpoint whether it takes spans or metrics.
func (c *Checks) probe(ctx context.Context, endpoint *otlp.Endpoint, what, fix string) {
	for _, warning := range endpoint.Warnings {
		// A variable may serve both spans and metrics.
		if !slices.ContainsFunc(*c, func(check Check) bool { return check.Finding == warning }) {
			c.warning(warning, "correct that variable")
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if err := endpoint.Probe(ctx); err != nil {
		c.problem(fmt.Sprintf("%s takes no %s: %v", endpoint, what, err), fix)
	} else {
		c.ok(fmt.Sprintf("%s takes %s", endpoint, what))
	}
}

var buildAdvice = "clang -g -fopenmp -fopenmp-targets=" + hostTarget() + " (or --offload-arch= for a GPU)"

// Program checks how the program of a command was built, and says which runtime it uses.
// That is LLVM's where it cannot tell.
func Program(command []string) (c Checks, runtime Runtime) {
	path, libraries := launch.OffloadProgram(command)
	if path == "" {
		path, libraries = vendorProgram(command)
	}
	if path == "" {
		var err error
		if path, err = exec.LookPath(command[0]); err != nil {
			c.problem("cannot run "+command[0], "give its path, such as ./"+text.ShellWord(command[0]))
			return c, llvm
		}
		libraries = launch.LibrariesOf(path)
	}
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		if libraries[name] == "" {
			c.problem(path+" needs "+name+", which the loader cannot find", "add its folder to LD_LIBRARY_PATH")
		}
	}
	_, gomp := libraries.Find("libgomp")
	_, omp := libraries.Find("libomp.so")
	libomptarget, offloads := libraries.Find("libomptarget")
	if static, found := c.checkStaticIntel(path, offloads); found {
		return c, static
	}
	runtime = runtimeOf(libraries)
	switch {
	case runtime != llvm: // only the trial can tell how it was built
		c.ok(path + " uses the OpenMP runtime of " + runtime.name)
	case gomp && !omp:
		c.problem(path+" was built with GCC, whose libgomp never loads a tool", "build it with "+buildAdvice)
	case omp && !offloads:
		c.problem(path+" has no offload image, so its target regions run on the host",
			"compile and link it with "+buildAdvice)
	case offloads:
		c.checkImage(path, libraries)
		c.checkROCm(libomptarget)
	}
	return c, runtime
}

func (c *Checks) checkImage(path string, libraries launch.Libraries) {
	if libomp := libraries.MissingLink(); libomp != "" {
		c.missingLink(libomp)
	}
	file, err := elf.Open(path)
	if err != nil {
		return
	}
	defer func() { _ = file.Close() }()
	if file.Section(".llvm.offloading") != nil {
		c.ok(path + " has an offload image")
	}
}
