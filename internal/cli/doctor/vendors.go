package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omptel/internal/cli/launch"
)

// Runtime is an OpenMP runtime, with the advice that fits it.
type Runtime struct {
	name, library    string // for a vendor's own runtime only
	noTool, noDevice string
}

var (
	llvm = Runtime{
		noTool: "use a program that runs on LLVM's OpenMP runtime, or another with OMPT; build with " + buildAdvice +
			", or with NVHPC's -mp=gpu,ompt",
		noDevice: "build for a device that this machine has, with the offload flags when compiling and when linking, " +
			"and check its driver; " +
			"OMP_TARGET_OFFLOAD=mandatory makes the runtime say more",
	}
	vendors = []Runtime{
		{
			name: "NVHPC", library: "libnvomp",
			noTool: "NVHPC loads a tool only if the program is both compiled and linked with -mp=ompt; " +
				"for a GPU that is -mp=gpu,ompt",
			noDevice: "compile and link with -mp=gpu,ompt, and check the driver with nvaccelinfo",
		},
		intel,
		{
			name: "Cray CCE", library: "libcraymp",
			noTool: "build with a CCE that has OMPT, such as 17.0.1 or newer, and load that version's module to run",
			noDevice: "load this GPU's craype-accel module, build again with -fopenmp, " +
				"and run on a node that has the GPU",
		},
	}
)

func runtimeOf(libraries launch.Libraries) Runtime {
	for _, vendor := range vendors {
		if _, needed := libraries.Find(vendor.library); needed {
			return vendor
		}
	}
	return llvm
}

// vendorProgram finds the word of a command that runs on a vendor's runtime, which under a launcher is not the first.
func vendorProgram(command []string) (string, launch.Libraries) {
	return launch.FindProgram(command, func(libraries launch.Libraries) bool { return runtimeOf(libraries) != llvm })
}

// checkROCm warns of ROCm up to 6.1.3, which by Score-P's account cannot trace several devices in one process.
func (c *Checks) checkROCm(libomptarget string) {
	version := rocmVersion(libomptarget)
	if version == nil || slices.Compare(version, []int{6, 1, 3}) > 0 {
		return
	}
	if visible := os.Getenv("ROCR_VISIBLE_DEVICES"); visible != "" && !strings.Contains(visible, ",") {
		return
	}
	rocm := fmt.Sprintf("ROCm %d.%d.%d", version[0], version[1], version[2])
	c.warning(rocm+" can trace only one device in a process, and may abort with more",
		"give each process one GPU, as with ROCR_VISIBLE_DEVICES=0, or use ROCm 6.2 or newer")
}

// rocmVersion reads .info/version in the ROCm that holds a library, as in lib/llvm/lib. It is nil outside one.
func rocmVersion(library string) []int {
	const deepest = 3
	folder := filepath.Dir(library)
	for range deepest {
		folder = filepath.Dir(folder)
		stated, _ := os.ReadFile(filepath.Join(folder, ".info", "version"))
		var major, minor, patch int
		if _, err := fmt.Sscanf(string(stated), "%d.%d.%d", &major, &minor, &patch); err == nil {
			return []int{major, minor, patch}
		}
	}
	return nil
}
