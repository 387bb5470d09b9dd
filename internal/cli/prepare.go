package cli

import (
	"os"
	"path/filepath"

	"omptel/internal/cli/launch"
)

// prepare adds the variables that load the tool.
func (a *app) prepare(t *tracing) (cleanUp func(), err error) {
	library, err := launch.Library("libomptel.so")
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(t.folder)
	if err != nil {
		return nil, err
	}
	t.variables = append(launch.Prepend(t.variables, "OMP_TOOL_LIBRARIES", library), "OMPTEL_OUTPUT="+folder)
	if t.names {
		preload, err := launch.Preload("libomptel-names.so")
		if err != nil {
			return nil, err
		}
		t.variables = append(t.variables, preload...)
	}
	_, libraries := launch.OffloadProgram(t.command)
	libomp := libraries.MissingLink()
	if libomp == "" {
		return func() {}, nil
	}
	_ = os.MkdirAll(folder, 0o777) // LinkFolder has another place to try
	links, err := launch.LinkFolder(folder, libomp)
	if err != nil {
		a.say("warning: the trace may be empty: cannot link libomp.so to %s: %v", libomp, err)
	} else {
		t.variables = launch.Prepend(t.variables, "LD_LIBRARY_PATH", links)
	}
	return func() { _ = os.RemoveAll(links) }, nil
}
