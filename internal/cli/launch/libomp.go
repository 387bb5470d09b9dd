package launch

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Libraries maps the names of the libraries that a program loads to their paths.
type Libraries map[string]string

var lddLine = regexp.MustCompile(`(?m)^\s*(\S+) => (?:(/.*) \(0x[0-9a-f]+\)|not found)$`)

// LibrariesOf asks the loader about an ELF file. A missing library has an empty path.
func LibrariesOf(path string) Libraries {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	_ = file.Close()
	path, _ = filepath.Abs(path)
	listing, _ := exec.Command("ldd", path).Output()
	libraries := Libraries{}
	for _, match := range lddLine.FindAllStringSubmatch(string(listing), -1) {
		libraries[match[1]] = match[2]
	}
	return libraries
}

// Find returns the path of a library whose name begins with prefix.
func (l Libraries) Find(prefix string) (path string, needed bool) {
	for name, path := range l {
		if strings.HasPrefix(name, prefix) {
			return path, true
		}
	}
	return "", false
}

// OffloadProgram finds the word of a command that is an offloading program,
// which under a launcher such as mpirun is not the first.
func OffloadProgram(command []string) (string, Libraries) {
	return FindProgram(command, func(libraries Libraries) bool {
		_, needed := libraries.Find("libomptarget")
		return needed
	})
}

// FindProgram finds the first word of a command that is a program with the wanted libraries.
func FindProgram(command []string, wanted func(Libraries) bool) (string, Libraries) {
	const mostWords = 32
	for _, word := range command[:min(len(command), mostWords)] {
		path, err := exec.LookPath(word)
		if err != nil {
			path = word
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if libraries := LibrariesOf(path); wanted(libraries) {
			return path, libraries
		}
	}
	return "", nil
}

// MissingLink returns the libomp that a program uses if the loader would not
// find it as libomp.so. LLVM's libomptarget reaches the tool by that name, and
// without it sends no event and no error.
func (l Libraries) MissingLink() string {
	libomp, _ := l.Find("libomp.so.")
	hasLink := func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "libomp.so"))
		return err == nil
	}
	libc, _ := l.Find("libc.so")
	if libomp == "" || slices.ContainsFunc(loaderFolders(libc), hasLink) {
		return ""
	}
	return libomp
}

// loaderFolders are where the loader looks for a library: LD_LIBRARY_PATH, and the system's folder, which has libc.
func loaderFolders(libc string) []string {
	return append(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), filepath.Dir(libc))
}

// SystemLacksLink reports whether a libomp is installed that a program would use
// with no libomp.so beside it, as on Debian and Ubuntu.
func SystemLacksLink() bool {
	libc, _ := LibrariesOf("/bin/sh").Find("libc.so")
	for _, folder := range append(loaderFolders(libc), "/usr/lib/llvm-*/lib") {
		if found, _ := filepath.Glob(filepath.Join(folder, "libomp.so.*")); len(found) > 0 {
			return Libraries{"libomp.so.": found[0], "libc.so": libc}.MissingLink() != ""
		}
	}
	return false
}

// LinkFolder makes a folder for LD_LIBRARY_PATH in which libomp.so leads to
// libomp. It goes inside parent, which the other nodes of a job can see too.
func LinkFolder(parent, libomp string) (string, error) {
	dir, err := "", os.ErrInvalid
	if !strings.ContainsAny(parent, ":;$") { // the loader would read those
		dir, err = os.MkdirTemp(parent, ".libomp-")
	}
	if err != nil {
		if dir, err = os.MkdirTemp("", "omptel-libomp-"); err != nil {
			return "", err
		}
	}
	return dir, os.Symlink(libomp, filepath.Join(dir, "libomp.so"))
}
