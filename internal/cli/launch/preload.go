package launch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Prepend adds the assignment that puts entry first in a variable's list.
func Prepend(variables []string, name, entry string) []string {
	rest := os.Getenv(name)
	for _, assignment := range variables {
		if value, ok := strings.CutPrefix(assignment, name+"="); ok {
			rest = value
		}
	}
	return append(variables, strings.TrimSuffix(name+"="+entry+":"+rest, ":"))
}

// Preload adds the variables that preload one of omptel's libraries into every process of a command.
//
// It goes through a folder of links, which scripts/preload-folder makes, for two reasons.
// AddressSanitizer refuses to start unless the path of the first library has "libasan.so" in it, and a
// script may overwrite the option that lifts this. And a 32-bit program's loader complains of a 64-bit
// library, so $PLATFORM, which the loader expands, leads it to an empty one of its own kind.
func Preload(variables []string, name string) ([]string, error) {
	path, err := Library(name)
	if err != nil {
		return variables, err
	}
	folder := withoutSpaces(filepath.Dir(path))
	links := filepath.Join(folder, "omptel", "before-libasan.so")
	switch {
	case isLink(filepath.Join(links, "x86_64")):
		folder = filepath.Join(links, "$PLATFORM")
	case isLink(filepath.Join(links, "native", name)):
		folder = filepath.Join(links, "native")
	}
	if strings.Contains(folder, " ") {
		return Prepend(Prepend(variables, "LD_LIBRARY_PATH", folder), "LD_PRELOAD", name), nil
	}
	return Prepend(variables, "LD_PRELOAD", filepath.Join(folder, name)), nil
}

// withoutSpaces returns another name of a folder if it can, since LD_PRELOAD splits at spaces. The other
// way, through LD_LIBRARY_PATH, fails in a script that sets that. The link stays, as children may outlive the run.
func withoutSpaces(folder string) string {
	cache, err := os.UserCacheDir()
	if !strings.Contains(folder, " ") || err != nil || strings.ContainsAny(cache, " :$") {
		return folder
	}
	sum := sha256.Sum256([]byte(folder))
	link := filepath.Join(cache, "omptel", fmt.Sprintf("lib-%x", sum[:8]))
	_ = os.MkdirAll(filepath.Dir(link), 0o777)
	_ = os.Symlink(folder, link) // it may be there already
	if target, _ := os.Readlink(link); target != folder {
		return folder
	}
	return link
}

// isLink is false for a copy. A static AddressSanitizer would take a real file in that folder for a second one.
func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
