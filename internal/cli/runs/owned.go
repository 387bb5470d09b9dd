package runs

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
)

// The names that omptel gives to files. A journal's has its program, host and pid.
const (
	journalName = `(?s:.+)\.([^.]*)\.(\d+)(?:-\d+)?\.omptel`
	hashName    = `([0-9a-f]{16})`
	exitName    = hashName + `\.[A-Z2-7]+\.omptel-exit`
)

type fileKind int

const (
	journalKind   fileKind = iota
	sitesKind              // of the journal that its name begins with
	runKind                // of the run whose hash its name begins with
	temporaryKind          // about to be renamed or removed, unless its writer was killed
)

// ownFiles is every file that omptel leaves in a folder of journals. A file is omptel's if it has
// such a name and begins with that text, or with as much of it as a full disk or a crash has left.
var ownFiles = []struct {
	kind      fileKind
	name      *regexp.Regexp
	beginning string
}{
	{journalKind, wholeName(journalName), "\x89OMPTEL\n"},
	{sitesKind, wholeName(journalName + `\.sites`), `{"version":1,"journal":"`},
	{runKind, wholeName(hashName + `\.omptel-run`), `{"id":"`},
	{runKind, wholeName(exitName), `{"run":"`},
	{runKind, markName, ""}, // it was one of the others
	{temporaryKind, wholeName(journalName + `\.sites\.\d+\.tmp`), `{"version":1,"journal":"`},
	{temporaryKind, wholeName(`\.` + hashName + `\.omptel-run\d+`), `{"id":"`},
	{temporaryKind, wholeName(`\.` + exitName + `\d+`), `{"run":"`},
	{temporaryKind, wholeName(`\.room-\d+`), strings.Repeat("\x00", 64)},
}

func wholeName(pattern string) *regexp.Regexp { return regexp.MustCompile("^" + pattern + "$") }

// ownFile is a regular file that omptel made.
type ownFile struct {
	fs.FileInfo
	path      string
	kind      fileKind
	host, pid string // in the name of a journal, and of what belongs to it
	hash      string // of the run's id, in the other names
}

// asOwn returns nil for a file that omptel did not make, or that cannot be read to find out.
func asOwn(path string) *ownFile {
	for _, own := range ownFiles {
		parts := own.name.FindStringSubmatch(filepath.Base(path))
		if parts == nil {
			continue
		}
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() || !beginsWith(path, own.beginning) {
			return nil
		}
		file := &ownFile{FileInfo: info, path: path, kind: own.kind}
		switch len(parts) {
		case 2:
			file.hash = parts[1]
		case 3:
			file.host, file.pid = parts[1], parts[2]
		}
		return file
	}
	return nil
}

func beginsWith(path, beginning string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	head, err := io.ReadAll(io.LimitReader(file, int64(len(beginning))))
	return err == nil && strings.HasPrefix(beginning, string(head))
}

// journal is the path of the journal that a sites file, or its temporary file, is for.
func (f *ownFile) journal() string { return f.path[:strings.LastIndex(f.path, ".sites")] }

// space is what removing the file frees. A journal may have holes, or a second name.
func (f *ownFile) space() uint64 {
	if stat := f.Sys().(*syscall.Stat_t); stat.Nlink == 1 {
		return uint64(stat.Blocks) * 512
	}
	return 0
}
