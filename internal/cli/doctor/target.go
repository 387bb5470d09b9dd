package doctor

import "runtime"

// hostTarget is the value of -fopenmp-targets that makes this machine's CPU the device.
func hostTarget() string {
	if runtime.GOARCH == "arm64" {
		return "aarch64-unknown-linux-gnu"
	}
	return "x86_64-pc-linux-gnu"
}
