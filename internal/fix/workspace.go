package fix

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"omptel/internal/source/outline"
	"omptel/internal/source/syntax"
	"omptel/internal/text"
)

// Limits on the tree that is copied.
const mostBytes, mostFiles = 2 << 30, 200_000

var (
	headers = outline.Set(".h .hh .hpp .hxx .h++ .cuh .inl .tpp .ipp .tcc .inc .fh .fi")
	units   = outline.Set(".c .cc .cpp .cxx .c++ .cu")
)

func isHeader(path string) bool { return headers[strings.ToLower(filepath.Ext(path))] }

// IsSource reports whether a file has the name of one in C, C++ or Fortran.
func IsSource(path string) bool {
	return isHeader(path) || units[strings.ToLower(filepath.Ext(path))] || syntax.LanguageOf(path).IsFortran()
}

// workspace is the copy of the user's tree, in which all building and running is done.
type workspace struct {
	root   string // the user's
	folder string // holds the copy, the traces and the logs
	tree   string // the copy
	dir    string // in it, where the user's current folder is

	sources []string             // from the root
	edited  map[string]*rendered // the files that now differ from the user's
	built   map[string]fs.FileInfo
}

func newWorkspace(root string) (*workspace, error) {
	root, err := realPath(root)
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	folder, err := os.MkdirTemp("", "omptel-fix-")
	if err == nil {
		folder, err = realPath(folder)
	}
	if err != nil {
		return nil, fmt.Errorf("no folder for a copy of the sources: %w; set TMPDIR", err)
	}
	w := &workspace{root: root, folder: folder, tree: filepath.Join(folder, "copy", filepath.Base(root))}
	w.dir = w.tree
	if here, err := realPath("."); err == nil && within(root, here) != "" {
		w.dir = filepath.Join(w.tree, within(root, here))
	}
	return w, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// within returns a path from a folder, or "" if it does not lie in that.
func within(folder, path string) string {
	if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return ""
}

func (w *workspace) remove() {
	_ = filepath.WalkDir(w.folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a build may have left one that cannot be emptied
		}
		return nil
	})
	_ = os.RemoveAll(w.folder)
}

// isLeftOut reports whether the copy does without a file or a folder. What CMake has generated names the user's
// tree in full, and would build there.
func (w *workspace) isLeftOut(path string) bool {
	switch filepath.Base(path) {
	case ".git", "omptel-traces", "CMakeCache.txt", "CMakeFiles":
		return true
	case "Makefile", "build.ninja":
		_, err := os.Stat(filepath.Join(filepath.Dir(path), "CMakeFiles"))
		return err == nil
	}
	return path == w.folder
}

// fill makes the copy. It measures the tree first, so that it refuses one that is too large at once.
func (w *workspace) fill() error {
	var paths []string
	var bytes int64
	err := filepath.WalkDir(w.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path != w.root && w.isLeftOut(path) {
			if entry != nil && entry.IsDir() && err == nil {
				return fs.SkipDir
			}
			return err
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			bytes += info.Size()
		}
		paths = append(paths, within(w.root, path))
		if bytes > mostBytes || len(paths) > mostFiles {
			return fmt.Errorf("it has more than %s or %s files; give --root a smaller folder",
				text.Bytes(mostBytes), text.Count(mostFiles))
		}
		return nil
	})
	for _, path := range paths {
		if err == nil {
			err = w.bring(path)
		}
		if info, _ := os.Lstat(filepath.Join(w.tree, path)); IsSource(path) && info != nil && info.Mode().IsRegular() {
			w.sources = append(w.sources, path)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", w.root, err)
	}
	return nil
}

// bring copies one file, folder or link, with its time. A link into the tree then leads into the copy.
func (w *workspace) bring(path string) error {
	from, to := filepath.Join(w.root, path), filepath.Join(w.tree, path)
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return os.MkdirAll(to, 0o777)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := filepath.EvalSymlinks(from)
		if err != nil {
			return nil // it leads nowhere
		}
		return os.Symlink(w.translate(target), to)
	case !info.Mode().IsRegular():
		return nil
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// translate makes a full path in the user's tree one in the copy.
func (w *workspace) translate(path string) string {
	if inside := within(w.root, path); filepath.IsAbs(path) && inside != "" {
		return filepath.Join(w.tree, inside)
	}
	return path
}

// placeOf finds a line of the built program in the user's source. One that an edit has added is line 0.
func (w *workspace) placeOf(path string, line int) (at place, isOwn bool) {
	if path == "" {
		return place{}, false
	} else if !filepath.IsAbs(path) { // as after -ffile-prefix-map
		path = filepath.Join(w.dir, path)
	}
	inside, isOwn := strings.CutPrefix(filepath.Clean(path), w.tree+"/")
	if edited := w.edited[inside]; edited != nil && line < len(edited.origins) {
		line = edited.origins[line]
	}
	return place{inside, line}, isOwn
}

// write gives the copy these edits and no others, and makes what has changed newer than what was built from it.
// With all set, that is every source. So it is for a header, which a Makefile may not know of.
func (w *workspace) write(files map[string]*rendered, all bool) error {
	texts := map[string]string{}
	for path, old := range w.edited {
		texts[path] = old.file.Text
	}
	for path, edited := range files {
		texts[path] = edited.text
	}
	var err error
	for path, text := range texts {
		all = all || isHeader(path)
		err = errors.Join(err, os.WriteFile(filepath.Join(w.tree, path), []byte(text), 0o666))
	}
	now := time.Now()
	for _, path := range w.sources {
		if all {
			_ = os.Chtimes(filepath.Join(w.tree, path), now, now) // the build may have removed it
		}
	}
	w.edited = files
	return err
}

// survey lists all that is in the copy.
func (w *workspace) survey() map[string]fs.FileInfo {
	found := map[string]fs.FileInfo{}
	_ = filepath.WalkDir(w.tree, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Lstat(path); info != nil {
			found[within(w.tree, path)] = info
		}
		return nil
	})
	return found
}

// undoRun takes back what a run has done to the copy, so that the next one finds no checkpoint of it.
func (w *workspace) undoRun() {
	now := w.survey()
	for path := range now {
		if w.built[path] == nil {
			_ = os.RemoveAll(filepath.Join(w.tree, path))
		}
	}
	for path, old := range w.built {
		if old.Mode().IsRegular() && (now[path] == nil || !now[path].ModTime().Equal(old.ModTime())) {
			_ = os.Remove(filepath.Join(w.tree, path))
			_ = os.MkdirAll(filepath.Dir(filepath.Join(w.tree, path)), 0o777)
			_ = w.bring(path) // if the build has made it, it will again
		}
	}
}
