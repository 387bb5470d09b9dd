package source

import (
	"debug/elf"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"omptel/internal/journal"
)

// Kernels lists the target constructs that the process's own modules hold, whether or not they ran.
// Each has the Identity that Site gives it when it runs, and no offset. Where the binary has only
// the function and the line, as without -g, the file is empty. The sites are shared: do not change them.
//
// A construct that can only run on the host, because of if(0) or a missing -fopenmp-targets, is in
// no table. It is listed if the debug information or the symbols name it, which with -g they do
// unless the optimizer has left no instruction of its own.
//
// known is false if a module is missing or is not the one that ran, or if none has a table of kernels.
// Even if it is true, only for the modules in KernelModules does a kernel's absence mean that it was removed.
func (r *Resolver) Kernels() (kernels []*Site, known bool) {
	found := r.ownKernels()
	return found.kernels, found.intact && len(found.withTable) > 0
}

// KernelModules names, as Site.Module does, the modules whose table of kernels was read. It lacks a
// module that was built without offloading, and a library that did no work and is on no run path.
func (r *Resolver) KernelModules() []string { return r.ownKernels().withTable }

// processKernels is what the modules of one process hold.
type processKernels struct {
	kernels   []*Site
	withTable []string
	intact    bool // every module is still the one that ran
}

func (r *Resolver) ownKernels() processKernels {
	found := processKernels{intact: true}
	queue := r.recordedModules()
	seen := map[string]bool{} // by the file's name
	for _, id := range queue {
		seen[filepath.Base(id.path)] = true
	}
	// Of a module that did no work the journal has no record, so only its age can vouch for it.
	addUnrecorded := func(path string) {
		if seen[filepath.Base(path)] {
			return
		}
		seen[filepath.Base(path)] = true
		info, err := os.Stat(path)
		if err != nil || info.ModTime().UnixNano() > r.started {
			found.intact = false
			return
		}
		id := moduleID{path: path, size: info.Size(), modified: info.ModTime().UnixNano(), anyBuildID: true}
		queue = append(queue, id)
	}
	addUnrecorded(r.executable)
	for i := 0; i < len(queue); i++ {
		table, err := r.modules.kernelTable(queue[i])
		if err != nil {
			found.intact = false
			continue
		}
		found.kernels = append(found.kernels, table.kernels...)
		if table.offloads {
			found.withTable = append(found.withTable, filepath.Base(queue[i].path))
		}
		for _, library := range table.libraries {
			addUnrecorded(library)
		}
	}
	return found
}

// recordedModules lists the files that the journal has a site in, without the runtime's.
func (r *Resolver) recordedModules() (list []moduleID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readNewRecords()
	own := map[uint64]bool{}
	for number, at := range r.addresses {
		if at.role != journal.RoleName && !journal.SiteInRuntime(number) {
			own[at.module] = true
		}
	}
	for _, number := range slices.Sorted(maps.Keys(own)) {
		if id := r.moduleIDs[number]; filepath.IsAbs(id.path) && !slices.Contains(list, id) {
			list = append(list, id)
		}
	}
	return list
}

// linkedLibraries finds the libraries that a module needs on its own run path, which is where
// a build leaves a project's libraries. It leaves out the OpenMP runtime.
func (m *image) linkedLibraries(path string) (libraries []string) {
	needed, _ := m.DynString(elf.DT_NEEDED)
	runPath, _ := m.DynString(elf.DT_RUNPATH)
	if len(runPath) == 0 {
		runPath, _ = m.DynString(elf.DT_RPATH)
	}
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
	folders := filepath.SplitList(origin.Replace(strings.Join(runPath, ":")))
	for _, name := range needed {
		if strings.HasPrefix(name, "libomp.so") || strings.HasPrefix(name, "libomptarget.") {
			continue
		}
		candidates := []string{name}
		for _, folder := range folders {
			candidates = append(candidates, filepath.Join(folder, name))
		}
		if i := slices.IndexFunc(candidates, isExistingAbsolute); i >= 0 {
			libraries = append(libraries, candidates[i])
		}
	}
	return libraries
}

// isExistingAbsolute refuses a relative path, since the folder in which the program ran is not known.
func isExistingAbsolute(path string) bool {
	_, err := os.Stat(path)
	return filepath.IsAbs(path) && err == nil
}
