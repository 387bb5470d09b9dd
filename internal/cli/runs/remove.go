package runs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"omptel/internal/text"
)

// A mark lies in the folder while a run is being removed, so that what an interruption leaves
// does not pass for the whole run. It is one of the run's files renamed, which works on a full disk too.
const markExtension = ".omptel-clean"

var markName = wholeName(hashName + `\.omptel-clean`)

func (f *Found) addMark(path string) {
	if markName.MatchString(filepath.Base(path)) {
		const problem = ": omptel clean has removed only a part of a run; clean again to remove the rest"
		f.noteBroken(path, errors.New(path+problem))
	}
}

// Freed is a number of files, and the space on the disk that only they take.
type Freed struct {
	Files int
	Bytes uint64
}

// Add adds other to f.
func (f *Freed) Add(other Freed) {
	f.Files += other.Files
	f.Bytes += other.Bytes
}

// Size is what Remove frees if it succeeds.
func (r *Removal) Size() (size Freed) {
	for _, file := range r.files {
		size.Add(Freed{1, file.space()})
	}
	return size
}

// Remove removes all the files that it can. If a run's mark cannot be made, the run is left whole.
func (r *Removal) Remove() (freed Freed, err error) {
	if r.Run == nil || len(r.files) < 2 {
		return removeAll(r.files)
	}
	mark, others, err := r.placeMark()
	if mark == nil {
		return freed, err
	}
	if freed, err = removeAll(others); err != nil {
		return freed, err
	}
	last, err := removeAll([]*ownFile{mark})
	freed.Add(last)
	return freed, err
}

// placeMark renames one of the run's files to its mark, unless an earlier clean has left one.
// mark is nil if that fails, and err too if another clean has taken the file.
func (r *Removal) placeMark() (mark *ownFile, others []*ownFile, err error) {
	// The smallest file will do that has enough in it to be known as omptel's.
	size := func(f *ownFile) int64 {
		if f.Size() <= int64(len(sitesHead)) {
			return math.MaxInt64
		}
		return f.Size()
	}
	chosen := slices.MinFunc(r.files, func(a, b *ownFile) int { return cmp.Compare(size(a), size(b)) })
	path := filepath.Join(filepath.Dir(chosen.path), hashOf(r.Run.ID)+markExtension)
	if i := slices.IndexFunc(r.files, func(f *ownFile) bool { return f.path == path }); i >= 0 {
		chosen = r.files[i]
	} else if err := os.Rename(chosen.path, path); err != nil {
		return nil, nil, cannotRemove(chosen.path, err)
	}
	renamed := *chosen
	renamed.path = path
	return &renamed, slices.DeleteFunc(slices.Clone(r.files), func(f *ownFile) bool { return f == chosen }), nil
}

func removeAll(files []*ownFile) (freed Freed, err error) {
	for _, file := range files {
		if failure := os.Remove(file.path); failure == nil {
			freed.Add(Freed{1, file.space()})
		} else {
			err = errors.Join(err, cannotRemove(file.path, failure))
		}
	}
	return freed, err
}

// cannotRemove is nil for a file that another omptel clean has just removed.
func cannotRemove(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("cannot remove %s: %w", text.Line(path), errors.Unwrap(err))
}
