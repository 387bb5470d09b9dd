package source

import (
	"bytes"
	"debug/elf"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
)

func hasDWARF(f *elf.File) bool {
	return f.Section(".debug_info") != nil || f.Section(".zdebug_info") != nil
}

// findDebugInfo looks where gdb does, and accepts only a file made from this build.
func findDebugInfo(m *image, path string) *debugInfo {
	if hasDWARF(m.File) {
		return &debugInfo{image: m}
	}
	const system = "/usr/lib/debug"
	var candidates []string
	id := m.buildID()
	if len(id) > 2 {
		candidates = append(candidates, filepath.Join(system, ".build-id", id[:2], id[2:]+".debug"))
	}
	var link []byte
	if section := m.Section(".gnu_debuglink"); section != nil {
		link, _ = section.Data()
	}
	if name, _, ok := bytes.Cut(link, []byte{0}); ok && len(link) >= 8 {
		dir := filepath.Dir(path)
		for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(system, dir)} {
			candidates = append(candidates, filepath.Join(folder, filepath.Base(string(name))))
		}
	}
	for _, candidate := range candidates {
		file, err := elf.Open(candidate)
		if err != nil {
			continue
		}
		found := &image{File: file}
		if hasDWARF(file) && found.buildID() == id && (id != "" || fileCRC(candidate) == le.Uint32(link[len(link)-4:])) {
			return &debugInfo{image: found, separate: true}
		}
		_ = file.Close()
	}
	return nil
}

func fileCRC(path string) uint32 {
	sum := crc32.NewIEEE()
	if file, err := os.Open(path); err == nil {
		_, _ = io.Copy(sum, file)
		_ = file.Close()
	}
	return sum.Sum32()
}
