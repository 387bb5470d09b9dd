package launch

import (
	"os"
	"path/filepath"
)

const nvtxVariable = "NVTX_INJECTION64_PATH"

// ForRanges adds the variables by which NVTX and ROCTx reach the library. NVTX
// takes one tool only, so if another has it, its setting stays and is returned.
func ForRanges(variables []string, library string) (all []string, otherTool string, err error) {
	// Another copy of omptel's library would not be the one that records.
	if path := os.Getenv(nvtxVariable); path != "" && filepath.Base(path) != filepath.Base(library) {
		otherTool = nvtxVariable + "=" + path
	} else {
		variables = append(variables, nvtxVariable+"="+library)
	}
	all, err = Preload(variables, "libomptel-ranges.so")
	return all, otherTool, err
}
