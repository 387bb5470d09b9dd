package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"omptel/internal/analysis"
	"omptel/internal/analysis/arrays"
	"omptel/internal/model"
	"omptel/internal/source/outline"
	"omptel/internal/text"
)

// unoptimized has clang and flang build the host's code without optimization, whatever the build says. Then each
// access has its own line and its callers, and a line has run if its code has.
var unoptimized = []string{
	"CCC_OVERRIDE_OPTIONS=#" + os.Getenv("CCC_OVERRIDE_OPTIONS") + " +-Xarch_host +-O0 +-w",
	"FCC_OVERRIDE_OPTIONS=#" + os.Getenv("FCC_OVERRIDE_OPTIONS") + " +-O0",
}

// failure is a command that did not succeed.
type failure struct {
	what   string // such as "the build"
	err    error
	output string
}

func (f *failure) Error() string {
	const mostLines = 12
	lines := strings.Split(strings.TrimSpace(f.output), "\n")
	start := max(0, len(lines)-mostLines)
	if first := slices.IndexFunc(lines, errorLine.MatchString); first >= 0 {
		start = min(start, first)
	}
	shown := strings.Join(lines[start:min(len(lines), start+mostLines)], "\n")
	return strings.TrimSpace(fmt.Sprintf("%s failed: %v\n%s", f.what, f.err, shown))
}

var errorLine = regexp.MustCompile(`\berror\b`)

// brief is its first message of an error, or else its status.
func (f *failure) brief() string {
	for line := range strings.Lines(f.output) {
		if at := errorLine.FindStringIndex(line); at != nil && !strings.Contains(line, "Semantic errors") {
			return f.what + " failed: " + text.Shorten(strings.Trim(line[at[1]:], ": .!\n"), 160)
		}
	}
	return fmt.Sprintf("%s failed: %v", f.what, f.err)
}

var errorPlace = regexp.MustCompile(`(?m)^([^:\n]+):(\d+):(\d+): error:`)

// culprit is the name in an edited file at which the compiler has its first error, or "".
func (f *failure) culprit(files map[string]*rendered) string {
	at := errorPlace.FindStringSubmatch(f.output)
	for path, edited := range files {
		if at == nil || filepath.Base(path) != filepath.Base(at[1]) {
			continue
		}
		lines := strings.Split(edited.text, "\n")
		line, _ := strconv.Atoi(at[2])
		column, _ := strconv.Atoi(at[3])
		if line > 0 && line <= len(lines) && column > 0 && column <= len(lines[line-1]) {
			return outline.Lex(lines[line-1][column-1:], edited.file.IsFortran()).At(0)
		}
	}
	return ""
}

// execute runs a command in the copy. It and all that it starts end with the context.
func (f *fixer) execute(ctx context.Context, what string, command, variables []string, stdin io.Reader) error {
	log, err := os.Create(filepath.Join(f.copy.folder, "log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = f.copy.dir, stdin, log, log
	cmd.Env = slices.Concat(cmd.Environ(), variables, []string{"TMPDIR=" + f.copy.folder}) // for a compiler's dumps
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = 3 * time.Second
	err = cmd.Run()
	if err == nil {
		return nil
	}
	if ctx.Err() != nil && cmd.Process != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		err = context.Cause(ctx)
	}
	const mostOutput = 1 << 20
	size, _ := log.Seek(0, io.SeekEnd)
	output, _ := io.ReadAll(io.NewSectionReader(log, max(0, size-mostOutput), mostOutput))
	return &failure{what, err, strings.ReplaceAll(string(output), f.copy.tree+"/", "")}
}

// build gives the copy some edits, and builds it. anew is for other flags than the last build had.
func (f *fixer) build(ctx context.Context, files map[string]*rendered, variables []string, anew bool) error {
	if err := f.copy.write(files, anew); err != nil {
		return err
	}
	f.result.Builds++
	err := f.execute(ctx, "the build", []string{"sh", "-c", f.Build}, variables, nil)
	f.copy.built = f.copy.survey()
	return err
}

// run runs the program under omptel run, and returns the folder of its trace.
func (f *fixer) run(ctx context.Context, options ...string) (string, error) {
	defer f.copy.undoRun()
	trace := filepath.Join(f.copy.folder, "trace")
	_ = os.RemoveAll(trace)
	command := slices.Concat([]string{f.Omptel, "run", "--quiet", "--output", trace}, options, []string{"--"})
	for _, word := range f.Command {
		command = append(command, f.copy.translate(word))
	}
	// With one thread, sums have the same order each time. Nothing is exported.
	variables := []string{"OMPTEL_OBSERVE_FOR_FIX=1", "OTEL_SDK_DISABLED=true", "KMP_DETERMINISTIC_REDUCTION=true"}
	for _, name := range []string{"OMP_NUM_THREADS", "OMP_NUM_TEAMS"} {
		if os.Getenv(name) == "" {
			variables = append(variables, name+"=1")
		}
	}
	var stdin io.Reader
	if f.Stdin != nil {
		stdin = io.NewSectionReader(f.Stdin, 0, 1<<62)
	}
	if f.patience > 0 { // an edit may keep a solver from converging
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.patience, errors.New("it took far longer than before"))
		defer cancel()
	}
	return trace, f.execute(ctx, "the run", command, variables, stdin)
}

// observe runs what has been built under the observer.
func (f *fixer) observe(ctx context.Context) (*observation, error) {
	f.result.Runs++
	trace, err := f.run(ctx, "--accesses")
	if err != nil {
		return nil, err
	}
	o := &observation{
		arrays: map[string]*array{}, values: map[place]uint64{}, launched: map[place]bool{},
		files: map[string]bool{}, foreign: map[string]bool{},
	}
	report, err := f.Read(ctx, trace, func(found *analysis.Analysis) *Watcher {
		return &Watcher{
			into: o, copy: f.copy, stacks: f.stacks, judged: f.judged, ledger: &found.Arrays, filter: &found.Filter,
			byStack: map[*model.Stack]*stack{}, live: map[*arrays.Array]*instance{},
			coverage: &coverage{map[place]uint64{}, map[place]bool{}},
		}
	})
	switch {
	case err != nil:
		return nil, err
	case report.Check == nil || report.Tallies.Kernels.Count == 0:
		return nil, errors.New("the run launched no kernel on a device; omptel doctor -- PROGRAM can say why")
	case !report.HasLowerBound():
		return nil, errors.New("the run could not be observed whole: " + report.Check.Note)
	}
	for _, finding := range report.Findings {
		if !finding.Kind.IsMistake() {
			continue
		}
		site := cmp.Or(finding.Access, &finding.Source).At
		if at, _ := f.copy.placeOf(site.Path(), cmp.Or(site.Line, site.NearLine)); !f.judged[at] {
			o.mistakes = append(o.mistakes, finding)
		}
	}
	return o, nil
}

// diff returns the edits of the copy, for git apply and patch -p1.
func (f *fixer) diff(ctx context.Context, paths []string) (patch []byte, err error) {
	for _, path := range paths {
		end := choose(strings.Contains(path, " "), "\t", "") // which tells patch where the name ends
		original := filepath.Join(f.copy.root, path)
		cmd := exec.CommandContext(ctx, "diff", "-a", "-u", "-L", "a/"+path+end, "-L", "b/"+path+end, original, "-")
		cmd.Stdin = strings.NewReader(f.copy.edited[path].text)
		part, err := cmd.Output()
		if cmd.ProcessState.ExitCode() != 1 && err != nil { // which says that they differ
			return nil, fmt.Errorf("diff: %w", err)
		}
		patch = append(patch, part...)
	}
	return patch, nil
}
