package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestReadRegularRefusesAHugeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.sites")
	if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, 3<<30)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadRegular(path); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestReadAtMostTakesAPipeUpToTheLimit(t *testing.T) {
	for size, want := range map[int]error{0: nil, 1: nil, 2 << 20: nil, 2<<20 + 1: ErrTooLarge} {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		sent := bytes.Repeat([]byte("abc"), size)[:size]
		go func() {
			_, _ = w.Write(sent)
			_ = w.Close()
		}()
		got, err := ReadAtMost(r, 2)
		_ = r.Close()
		if !errors.Is(err, want) || err == nil && !bytes.Equal(got, sent) {
			t.Errorf("%d bytes gave %d, %v", size, len(got), err)
		}
	}
}
