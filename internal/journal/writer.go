package journal

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The offsets that the recorder locks; see tool/journal_file.c.
const (
	processLockByte = 1 << 62
	familyLockByte  = processLockByte + 1
)

// Locked reports whether the process of the journal at a path holds its lock. It takes no lock itself.
// A lock of another machine shows only if the file system shares locks.
func Locked(path string) (bool, error) { return isLocked(path, processLockByte) }

// FamilyLives is like Locked for the process and all that it has forked. Those may yet add a journal to its run.
func FamilyLives(path string) bool {
	locked, _ := isLocked(path, familyLockByte)
	return locked
}

func isLocked(path string, offset int64) (bool, error) {
	file, err := openRegular(path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	lock := unix.Flock_t{Type: unix.F_WRLCK, Start: offset, Len: 1}
	err = unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &lock)
	return err == nil && lock.Type != unix.F_UNLCK, err
}

// KeepsLock reports whether the recorder holds its lock whatever the program does. The recorder of
// format 1 took none, and without a mapping the lock goes when the program closes its descriptors.
func (f *File) KeepsLock() bool {
	return f.version > 1 && !f.Status().Unmapped
}

// End returns when the process closed the journal. If it has not, that is when it is last known to have written.
func (f *File) End() (end time.Time, closed bool) {
	start, dated := f.Facts.Number("start")
	end = time.Unix(0, start)
	reader := f.FollowProcess()
	reader.ReadAll()
	for r := reader.Next(); r != nil && !closed; r = reader.Next() {
		end = time.Unix(0, start+f.Dropped+r.Time)
		closed = r.Type == State && r.State().State() == StageClosed
	}
	if info, err := os.Stat(f.Path); err == nil && (!closed || !dated) && info.ModTime().After(end) {
		end = info.ModTime()
	}
	return end, closed
}

// CountRecords reads the journal as it is now. The count tells apart the states of one that grows.
func (f *File) CountRecords() (n int) {
	for reader := f.Records(); reader.Next() != nil; {
		n++
	}
	return n
}
