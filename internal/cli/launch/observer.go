package launch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Observed says which of a command's processes run under the observer.
type Observed int

// The choices.
const (
	ObserveNone       Observed = iota
	ObserveOffloading          // those that have an image for the host plugin when they start
	ObserveAll
)

// ErrNoObserver says that this build of omptel lacks the observer, and how to get it.
var ErrNoObserver = errors.New("this omptel was built without the observer, which --accesses needs. " +
	"On x86-64 or arm64, install Valgrind with its headers (Debian's and conda-forge's valgrind, Fedora's " +
	"valgrind-tools-devel), and then build and install omptel again")

// Observer returns the observer's folder, and the version of the Valgrind that is in it.
func Observer() (folder, valgrind string, err error) {
	path, err := Library(filepath.Join("omptel", "observer", "observer"))
	if err != nil {
		return "", "", ErrNoObserver
	}
	folder = filepath.Dir(path)
	version, _ := os.ReadFile(filepath.Join(folder, "valgrind-version"))
	return folder, strings.TrimSpace(string(version)), nil
}

// ForObserver adds the variables by which tool/names/restart.c starts processes again under the observer.
func ForObserver(variables []string, which Observed) ([]string, error) {
	if which == ObserveNone {
		return variables, nil
	}
	folder, _, err := Observer()
	if err != nil {
		return variables, err
	}
	variables = append(variables, "OMPTEL_CHECK=1", "OMPTEL_OBSERVER="+withoutSpaces(folder))
	if which == ObserveAll {
		variables = append(variables, "OMPTEL_OBSERVE_ALL=1")
	}
	return variables, nil
}
