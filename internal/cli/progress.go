package cli

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"omptel/internal/text"
)

// progress shows on a terminal how far a long reading has come.
type progress struct {
	bytes   atomic.Int64
	stopped chan struct{}
	cleared chan struct{}
}

func (a *app) startProgress(inputs []input) *progress {
	p := &progress{stopped: make(chan struct{}), cleared: make(chan struct{})}
	go func() {
		defer close(p.cleared)
		if terminalWidth(a.stderr) > 0 {
			p.show(a.stderr, sizeOf(inputs))
		}
	}()
	return p
}

func sizeOf(inputs []input) (bytes int64) {
	for _, in := range inputs {
		if info, err := os.Stat(in.Path); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// show rewrites one line until it is stopped, and then clears it. A reading that is over in a second shows nothing.
func (p *progress) show(terminal io.Writer, total int64) {
	const clearToEnd = "\x1b[K"
	shown := false
	for pause := time.Second; ; pause = 200 * time.Millisecond {
		select {
		case <-time.After(pause):
			percent := min(p.bytes.Load()*100/max(total, 1), 99)
			_, _ = fmt.Fprintf(terminal, "\romptel: read %d%% of %s"+clearToEnd, percent, text.Bytes(uint64(total)))
			shown = true
		case <-p.stopped:
			if shown {
				_, _ = fmt.Fprint(terminal, "\r"+clearToEnd)
			}
			return
		}
	}
}

func (p *progress) add(bytes int64) { p.bytes.Add(bytes) }

func (p *progress) stop() {
	close(p.stopped)
	<-p.cleared
}
