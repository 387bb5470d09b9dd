package source

import (
	"bytes"
	"debug/elf"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// findDebugInfo returns a module's DWARF, or nil. For a file of its own it looks
// where gdb does, and accepts only one made from this build.
func findDebugInfo(module *image, path string) *debugInfo {
	if module.hasDWARF() {
		return &debugInfo{image: module}
	}
	if IsLibc(filepath.Base(path)) { // its frames are not shown, and reading its file takes a fifth of a second
		return nil
	}
	buildID := module.buildID()
	linkedName, linkedSum := module.debugLink()
	for _, candidate := range debugFilePaths(path, buildID, linkedName) {
		file, err := elf.Open(candidate)
		if err != nil {
			continue
		}
		found := &image{File: file}
		if found.hasDWARF() && found.buildID() == buildID && (buildID != "" || fileCRC(candidate) == linkedSum) {
			return &debugInfo{image: found, separate: true}
		}
		_ = file.Close()
	}
	return nil
}

func (m *image) hasDWARF() bool {
	return m.Section(".debug_info") != nil || m.Section(".zdebug_info") != nil
}

// debugLink returns the name and the checksum of the debug file that a module refers to, if any.
func (m *image) debugLink() (name string, sum uint32) {
	const sumSize, shortest = 4, 8
	link := m.sectionData(".gnu_debuglink")
	linked, _, ended := bytes.Cut(link, []byte{0})
	if !ended || len(link) < shortest {
		return "", 0
	}
	return filepath.Base(string(linked)), le.Uint32(link[len(link)-sumSize:])
}

func debugFilePaths(modulePath, buildID, linkedName string) (paths []string) {
	const system = "/usr/lib/debug"
	if len(buildID) > 2 {
		paths = append(paths, filepath.Join(system, ".build-id", buildID[:2], buildID[2:]+".debug"))
	}
	if linkedName != "" {
		dir := filepath.Dir(modulePath)
		for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(system, dir)} {
			paths = append(paths, filepath.Join(folder, linkedName))
		}
	}
	return paths
}

func fileCRC(path string) uint32 {
	sum := crc32.NewIEEE()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return sum.Sum32()
}

// IsLibc reports whether a module's name is that of the C library.
func IsLibc(module string) bool {
	return strings.HasPrefix(module, "libc.so") || strings.HasPrefix(module, "libc-") ||
		strings.HasPrefix(module, "libpthread")
}
