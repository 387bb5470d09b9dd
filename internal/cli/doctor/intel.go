package doctor

import (
	"bytes"
	"debug/elf"
	"os"
	"strings"

	"omptel/internal/cli/launch"
	"omptel/internal/text"
)

var intel = Runtime{
	name: "Intel", library: "libiomp5",
	noTool: "use a program that reaches an OpenMP construct, built with -fiopenmp -fopenmp-targets=spir64",
	noDevice: "compile and link with -fiopenmp -fopenmp-targets=spir64, and check the driver with sycl-ls; " +
		"OMP_TARGET_OFFLOAD=mandatory makes the runtime say more",
}

// checkStaticIntel looks for a libiomp5 that is linked into a program, which ignores OMP_TOOL_LIBRARIES.
// It returns the runtime with the advice that fits, and whether it found one.
func (c *Checks) checkStaticIntel(path string, offloads bool) (runtime Runtime, found bool) {
	if !holdsIntelsRuntime(path) {
		return runtime, false
	}
	library, _ := launch.Library("libomptel.so")
	runtime = intel
	runtime.noTool = "link it without -qopenmp-link=static, or preload the tool: LD_PRELOAD=" + text.ShellWord(library)
	if !strings.Contains(os.Getenv("LD_PRELOAD"), "libomptel.so") {
		c.warning(path+" has Intel's libiomp5 linked statically, which loads only a preloaded tool", runtime.noTool)
	}
	if offloads {
		c.warning("its libomptarget loads a second libiomp5, with which a program may hang even without a tool",
			"link it without -qopenmp-link=static")
	}
	return runtime, true
}

// holdsIntelsRuntime goes by the version that the runtime gives a tool, which survives strip.
func holdsIntelsRuntime(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	for _, name := range []string{".rodata", ".data"} {
		if section := file.Section(name); section != nil {
			data, _ := section.Data()
			if bytes.Contains(data, []byte("@(#) Intel(R) OMP version")) {
				return true
			}
		}
	}
	return false
}
