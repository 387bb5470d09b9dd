package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// maxRegularMiB is far above any run file, sites file or source file.
const maxRegularMiB = 256

// ReadRegular is os.ReadFile for the files that lie beside journals. It
// refuses what Open refuses, and a file too large to be one of them.
func ReadRegular(path string) ([]byte, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return ReadAtMost(file, maxRegularMiB)
}

// ErrTooLarge says that a file is over the limit for its kind.
var ErrTooLarge = errors.New("the file is too large")

// ReadAtMost reads a whole file. It refuses one over the limit unread, and a
// pipe or a device as soon as that has given too much.
func ReadAtMost(file *os.File, limitMiB int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	// Unlike a buffer that doubles, pieces take no more memory than the limit.
	var pieces [][]byte
	for size, total := info.Size(), int64(0); max(info.Size(), total) <= limitMiB<<20; size = 1 << 20 {
		piece := make([]byte, size+1) // one more, to meet the end
		n, err := io.ReadFull(file, piece)
		pieces = append(pieces, piece[:n])
		total += int64(n)
		switch {
		case err == nil || total > limitMiB<<20:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(pieces) == 1:
			return pieces[0], nil
		default:
			return bytes.Join(pieces, nil), nil
		}
	}
	return nil, fmt.Errorf("%w: the limit is %d MiB", ErrTooLarge, limitMiB)
}
