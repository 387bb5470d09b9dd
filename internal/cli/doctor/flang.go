package doctor

import (
	"os/exec"

	"omptel/internal/cli/launch"
	"omptel/internal/text"
)

// Flang says how to build a Fortran program for the host plugin, if flang is on the PATH.
func Flang() (c Checks) {
	compiler := "flang-22"
	if _, err := exec.LookPath(compiler); err != nil {
		compiler = "flang"
	}
	if _, err := exec.LookPath(compiler); err != nil {
		return nil
	}
	library, err := launch.Library("libomptel-flang.a")
	if err != nil {
		c.warning(err.Error(), "install omptel again, if you want to offload Fortran without a GPU")
		return c
	}
	c.ok("to offload Fortran without a GPU, build with: " + compiler + " -g -fopenmp -fopenmp-targets=" + hostTarget() +
		" -Xoffload-linker " + text.ShellWord(library))
	return c
}
