package runs

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"omptel/internal/journal"
	"omptel/internal/model"
)

// The names that omptel gives to files. A journal's has its program, host and pid.
const (
	journalName = `(?s:.+)\.([^.]*)\.(\d+)(?:-\d+)?\.omptel`
	hashName    = `([0-9a-f]{16})`
	exitName    = hashName + `\.[A-Z2-7]{26}\.omptel-exit`
)

// How those files begin.
const (
	journalHead = "\x89OMPTEL\n"
	sitesHead   = `{"version":`
	recordHead  = `{"id":"`
	exitHead    = `{"run":"`
)

type fileKind int

const (
	journalKind   fileKind = iota
	sitesKind              // of the journal that its name begins with
	runKind                // of the run whose hash its name begins with
	temporaryKind          // about to be renamed or removed, unless its writer was killed
)

// ownFiles is every file that omptel leaves in a folder of journals. A file may be omptel's if it has such
// a name and begins with that head, or with as much of it as a full disk or a crash has left.
var ownFiles = []struct {
	kind fileKind
	name *regexp.Regexp
	head string
	// proves reports whether the file's beginning agrees with its name, as no other's would.
	proves func(f *ownFile, beginning []byte) bool
}{
	{journalKind, wholeName(journalName), journalHead, provesJournal},
	{sitesKind, wholeName(journalName + `\.sites`), sitesHead, provesSites},
	{runKind, wholeName(hashName + `\.omptel-run`), recordHead, provesRun},
	{runKind, wholeName(exitName), exitHead, provenByToken},
	{runKind, markName, "", provesMark},
	{temporaryKind, wholeName(journalName + `\.sites\.\d+\.tmp`), sitesHead, provesSites},
	{temporaryKind, wholeName(`\.` + hashName + `\.omptel-run\d+`), recordHead, provesRun},
	{temporaryKind, wholeName(`\.` + exitName + `\d+`), exitHead, provenByToken},
}

func wholeName(pattern string) *regexp.Regexp { return regexp.MustCompile("^" + pattern + "$") }

// ownFile is a regular file that omptel made, or may have.
type ownFile struct {
	fs.FileInfo
	path      string
	kind      fileKind
	host, pid string // in the name of a journal, and of what belongs to it
	hash      string // of the run's id, in the other names
	// proven is false for a file with too little in it to tell. That is removed only with a run that it belongs to.
	proven bool
}

// asOwn returns nil for a file that omptel did not make, or that cannot be read to find out.
func asOwn(path string) *ownFile {
	for _, own := range ownFiles {
		parts := own.name.FindStringSubmatch(filepath.Base(path))
		if parts == nil {
			continue
		}
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		file := &ownFile{FileInfo: info, path: path, kind: own.kind}
		switch len(parts) {
		case 2:
			file.hash = parts[1]
		case 3:
			file.host, file.pid = parts[1], parts[2]
		}
		beginning, err := beginningOf(path)
		isStub := strings.HasPrefix(own.head, string(beginning))
		file.proven = (isStub || bytes.HasPrefix(beginning, []byte(own.head))) && own.proves(file, beginning)
		if err != nil || !isStub && !file.proven {
			return nil
		}
		return file
	}
	return nil
}

func beginningOf(path string) ([]byte, error) {
	const enough = 16 << 10 // for the longest id of a run
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, enough))
}

// provesJournal is false for a journal that the user has copied or renamed.
func provesJournal(f *ownFile, beginning []byte) bool {
	const longestProgram = 100
	file, err := journal.Open(f.path)
	if err != nil {
		return bytes.HasPrefix(beginning, []byte(journalHead))
	}
	defer func() { _ = file.Close() }()
	program := filepath.Base(file.Facts.Text("executable"))
	program = program[:min(len(program), longestProgram)]
	name := program + "." + model.ShortHost(file.Facts.Text("host")) + "." + f.pid
	return len(file.Facts) == 0 || file.Facts.Text("pid") == f.pid && strings.HasPrefix(f.Name(), name)
}

var sitesBeginning = regexp.MustCompile(`^\{"version":\d+,"journal":"(\d*)@\d*","sites":`)

func provesSites(f *ownFile, beginning []byte) bool {
	parts := sitesBeginning.FindSubmatch(beginning)
	return parts != nil && (len(parts[1]) == 0 || string(parts[1]) == f.pid)
}

// provesRun takes a file whose first member is a run's id.
func provesRun(f *ownFile, beginning []byte) bool {
	_, rest, _ := bytes.Cut(beginning, []byte(":"))
	var id string
	return json.NewDecoder(bytes.NewReader(rest)).Decode(&id) == nil && hashOf(id) == f.hash
}

// provenByToken is for a name with 26 random letters in it. A full disk leaves such a file empty.
func provenByToken(f *ownFile, beginning []byte) bool {
	return len(beginning) <= len(exitHead) || provesRun(f, beginning)
}

// provesMark takes what was one of the run's other files.
func provesMark(f *ownFile, beginning []byte) bool {
	return bytes.HasPrefix(beginning, []byte(journalHead)) || sitesBeginning.Match(beginning) || provesRun(f, beginning)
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
