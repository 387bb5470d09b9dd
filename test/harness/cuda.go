package harness

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// MockCUDA is the folder of the mock driver, for LD_LIBRARY_PATH.
var MockCUDA = Path("dist/mock-cuda")

// LLVMs are the versions that BuildGPU takes.
var LLVMs = []int{22, 19}

// NeedConda returns the folder of an environment that scripts/setup makes with conda. Without it the test is left out.
func NeedConda(t testing.TB, name string) string {
	t.Helper()
	cache, _ := os.UserCacheDir()
	dir := filepath.Join(cache, "omptel", name)
	if _, err := os.Stat(filepath.Join(dir, ".complete")); err != nil {
		LeaveOut(t, "needs "+name+" from conda-forge")
	}
	return dir
}

// NeedCUDA leaves a test out unless NVIDIA's tools, and so the mock driver, are there.
func NeedCUDA(t testing.TB) {
	t.Helper()
	NeedConda(t, "cuda-12.9")
}

// BuildGPU is Build for LLVM's CUDA plugin over the mock driver.
func BuildGPU(t testing.TB, llvm int, source string, flags ...string) string {
	t.Helper()
	NeedCUDA(t)
	return build(t, []string{"--llvm=" + strconv.Itoa(llvm), "--mock-gpu"}, source, flags)
}
