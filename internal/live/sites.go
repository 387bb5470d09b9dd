package live

import (
	"runtime/debug"
	"time"

	"omptel/internal/source"
)

// StoreSites returns once the sites so far are stored.
func (s *Session) StoreSites() {
	done := make(chan struct{})
	select {
	case s.store <- done:
		<-done
	case <-s.stored:
	}
}

// storeSites reads only the process's own stream, so it costs nothing for each event.
func (s *Session) storeSites(sites *source.Resolver) {
	// The pauses begin short, so that a short program's exit finds the work done.
	const shortest, longest, restPerWork = 25 * time.Millisecond, time.Second, 20
	var opened time.Time // when the modules were, or zero while they are closed
	for pause, last := shortest, false; !last; {
		var asker chan struct{}
		select {
		case asker = <-s.store:
		case <-time.After(pause):
		case <-s.exiting:
			last = true
		}
		found := sites.ResolveNew()
		began := time.Now()
		_ = sites.Store() // the command resolves what is not stored
		if found && opened.IsZero() {
			opened = began
		}
		// Sites come in bursts, and the modules stay open for the rest of one.
		if asker != nil {
			close(asker)
		} else if !last && !opened.IsZero() && time.Since(opened) > longest {
			s.modules.Close()
			debug.FreeOSMemory()
			s.ShedPages()
			opened = time.Time{}
		}
		// The file is written whole each time, so a program that keeps loading
		// libraries must have it written less and less often.
		pause = min(2*pause, longest)
		if found {
			pause = max(shortest, restPerWork*time.Since(began))
		}
	}
}
