package doctor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"omptel/internal/profile"
	"omptel/internal/text"
)

// driver is a GPU's library. LLVM's plugin opens it by a name without a version, which
// often comes only with a toolkit, and says nothing if that fails.
type driver struct {
	plugin, name string
	home         string // where it may lie unknown to the loader
}

func drivers() []driver {
	rocm := cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm")
	return []driver{
		{plugin: "CUDA", name: "libcuda.so"},
		{plugin: "AMDGPU", name: "libhsa-runtime64.so", home: filepath.Join(rocm, "lib")},
	}
}

// Node says what can be known of the GPUs' libraries without a program to try.
func Node() (c Checks) {
	for _, d := range drivers() {
		installed := d.installed()
		if installed == "" {
			continue
		}
		if finding := d.misnamed(installed); finding != "" {
			c.warning(finding, linkCommands(installed, d.name))
		} else {
			c.ok(fmt.Sprintf("LLVM's %s plugin can open the driver %s", d.plugin, installed))
		}
		if d.plugin == "CUDA" {
			c.checkCUPTISetting()
		}
	}
	return c
}

// Drivers explains a trial that found no device, if a driver is installed but not under the plugin's name.
// again repeats the trial with one more folder on LD_LIBRARY_PATH. proven says that a link mends it.
func Drivers(trial *profile.Profile, again func(folder string) *profile.Profile) (c Checks, proven bool) {
	if trial == nil || devicesIn(trial) > 0 || trial.Totals.Kernels > 0 || unlinkedLibomp(trial) != "" {
		return nil, false
	}
	for _, d := range drivers() {
		installed := d.installed()
		finding := d.misnamed(installed)
		if finding == "" {
			continue
		}
		fix := linkCommands(installed, d.name)
		if devices := d.devicesWithLink(installed, again); devices > 0 {
			var cause Checks
			cause.problem(finding+"; with a link to that, the program finds "+text.Plural(devices, "device"), fix)
			return cause, true
		}
		c.warning(finding+"; a link to that is not enough to find a device",
			"if the program is for that GPU, begin with: "+fix)
	}
	return c, false
}

// installed is the path of the library under its versioned name, or "".
func (d driver) installed() string {
	if path := loaderFinds(d.name + ".1"); path != "" || d.home == "" {
		return path
	}
	path, _ := filepath.Abs(filepath.Join(d.home, d.name+".1"))
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// misnamed says how the plugin's name fails to lead to the installed library.
// It is "" if all is well, or there is none.
func (d driver) misnamed(installed string) string {
	if installed == "" {
		return ""
	}
	switch opened := loaderFinds(d.name); {
	case opened == "":
		return fmt.Sprintf("LLVM's %s plugin opens %s, and the loader finds none, though there is %s",
			d.plugin, d.name, installed)
	case !sameFile(opened, installed): // such as the toolkit's stub, which is only for linking
		return fmt.Sprintf("LLVM's %s plugin opens %s, which is not the driver %s", d.plugin, opened, installed)
	}
	return ""
}

func (d driver) devicesWithLink(installed string, again func(folder string) *profile.Profile) int {
	folder, err := os.MkdirTemp("", "omptel-driver-")
	if err != nil {
		return 0
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if os.Symlink(installed, filepath.Join(folder, d.name)) != nil {
		return 0
	}
	return devicesIn(again(folder))
}

// loaderFinds asks the loader itself for a library's absolute path, or "". It runs none of the library's code.
func loaderFinds(name string) string {
	cmd := exec.Command("/bin/sh", "-c", ":")
	cmd.Env = slices.Concat(os.Environ(), []string{"LD_TRACE_LOADED_OBJECTS=1", "LD_PRELOAD=" + name})
	listing, _ := cmd.Output()
	// One in the current folder is listed without a path.
	line := regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(name) + `(?: => (.*))? \(0x[0-9a-f]+\)$`)
	match := line.FindSubmatch(listing)
	if match == nil {
		return ""
	}
	path, _ := filepath.Abs(cmp.Or(string(match[1]), name))
	return path
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
