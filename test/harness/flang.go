package harness

// Flang is the command that builds a Fortran program for the host plugin.
func Flang(arguments ...string) []string {
	return append([]string{
		"flang-22", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu",
		"-Xoffload-linker", Path("dist/lib/libomptel-flang.a"),
	}, arguments...)
}
