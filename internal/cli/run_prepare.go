package cli

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"omptel/internal/cli/doctor"
	"omptel/internal/cli/launch"
	"omptel/internal/cli/runs"
	"omptel/internal/text"
)

// prepare adds the variables that load the tool, and those that let libomptarget reach it.
func (a *app) prepare(t *tracing) (cleanUp func(), err error) {
	folder, err := t.loadTool()
	if err != nil {
		return nil, err
	}
	if t.ranges {
		if err := a.takeRanges(t); err != nil {
			return nil, err
		}
	}
	links, err := t.supplyLink(folder)
	if err != nil {
		a.say("warning: the trace may be empty: cannot supply libomp.so: %v", err)
	}
	began := time.Now()
	quiet := t.quiet
	return func() {
		_ = os.RemoveAll(links)
		if quiet { // else the report has said it
			a.warnOfMissingLink(folder, began)
		}
	}, nil
}

// loadTool adds the variables that load the tool, and returns the absolute folder of the journals.
func (t *tracing) loadTool() (folder string, err error) {
	library, err := launch.Library("libomptel.so")
	if err != nil {
		return "", err
	}
	if folder, err = filepath.Abs(t.folder); err != nil {
		return "", err
	}
	t.variables = launch.Prepend(t.variables, "OMP_TOOL_LIBRARIES", library)
	t.variables = append(t.variables, "OMPTEL_OUTPUT="+folder)
	t.variables, err = launch.Preload(t.variables, "libomptel-exit.so")
	if err == nil && t.names {
		t.variables, err = launch.Preload(t.variables, "libomptel-names.so")
	}
	if err == nil && t.check {
		t.variables, err = launch.Preload(t.variables, "libomptel-free.so")
	}
	if err == nil && t.mpi {
		t.variables, err = launch.Preload(t.variables, "libomptel-mpi.so")
	}
	if err == nil {
		t.variables, err = launch.ForObserver(t.variables, t.accesses)
	}
	return folder, err
}

// takeRanges adds the variables of --ranges.
func (a *app) takeRanges(t *tracing) error {
	library, err := launch.Library("libomptel.so")
	if err != nil {
		return err
	}
	var otherTool string
	t.variables, otherTool, err = launch.ForRanges(t.variables, library)
	if otherTool != "" {
		a.say("warning: NVTX ranges are not recorded: %s gives them to another tool, and is left alone; "+
			"unset it to record them", text.Line(otherTool))
	}
	return err
}

// supplyLink makes up for a missing libomp.so, and returns the folder that it made for that, if any.
func (t *tracing) supplyLink(folder string) (links string, err error) {
	program, libraries := launch.OffloadProgram(t.command)
	if program == "" && launch.SystemLacksLink() {
		t.variables, err = launch.Preload(t.variables, "libomptel-link.so")
	} else if libomp := libraries.MissingLink(); libomp != "" {
		_ = os.MkdirAll(folder, 0o777) // LinkFolder has another place to try
		if links, err = launch.LinkFolder(folder, libomp); err == nil {
			t.variables = launch.Prepend(t.variables, "LD_LIBRARY_PATH", links)
		}
	}
	return links, err
}

// warnOfMissingLink reads the first new journal whose process found no libomp.so.
func (a *app) warnOfMissingLink(folder string, since time.Time) {
	found, err := runs.Find(folder)
	if err != nil {
		return
	}
	for _, run := range found.Runs {
		for _, j := range run.Journals {
			if j.Start.Before(since) || j.Facts.Text("unlinked_libomp") == "" {
				continue
			}
			inputs := []input{{Journal: j, run: run}}
			if view, err := silentApp().buildReport(context.Background(), inputs, needs{}); err == nil {
				a.warn(doctor.LinkWarnings(view.Processes[0].UnlinkedLibomp))
			}
			return
		}
	}
}
