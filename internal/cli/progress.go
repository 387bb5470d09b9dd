package cli

import (
	"fmt"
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
		if terminalWidth(a.stderr) == 0 {
			return
		}
		var total int64
		for _, in := range inputs {
			if info, err := os.Stat(in.Path); err == nil {
				total += info.Size()
			}
		}
		for shown, pause := false, time.Second; ; shown, pause = true, 200*time.Millisecond {
			select {
			case <-time.After(pause):
				_, _ = fmt.Fprintf(a.stderr, "\romptel: read %d%% of %s\x1b[K", min(p.bytes.Load()*100/max(total, 1), 99), text.Bytes(uint64(total)))
			case <-p.stopped:
				if shown {
					_, _ = fmt.Fprint(a.stderr, "\r\x1b[K")
				}
				return
			}
		}
	}()
	return p
}

func (p *progress) add(bytes int64) { p.bytes.Add(bytes) }

func (p *progress) stop() {
	close(p.stopped)
	<-p.cleared
}
