package metrics

import (
	"sync"
	"time"
)

// For how long the exit waits for a receiver. One that works gets OMPTEL_FLUSH_TIMEOUT.
const (
	patienceWithFailing  = 250 * time.Millisecond // enough for one that has just come back
	patienceWithStranger = 2 * time.Second        // it has yet to answer
)

// receiver is what the exports so far have shown of the other side. It is safe for concurrent use.
type receiver struct {
	mu       sync.Mutex
	began    time.Time     // the export under way, or zero
	took     time.Duration // the last one that succeeded
	answered bool          // any has succeeded
	failing  bool          // the last one failed
	outages  int
}

// begin notes that an export begins, and returns how many attempts it is worth.
func (r *receiver) begin() (attempts int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.began = time.Now()
	if r.failing {
		return 1
	}
	return 3
}

// end notes how an export ended, and reports whether that is the first failure of all.
func (r *receiver) end(err error) (firstFailure bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		r.answered = true
		r.took = time.Since(r.began)
	} else if !r.failing {
		r.outages++
		firstFailure = r.outages == 1
	}
	r.began = time.Time{}
	r.failing = err != nil
	return firstFailure
}

// isKnownToUser reports whether the receiver has failed ever since the warning about it.
func (r *receiver) isKnownToUser() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.failing && r.outages == 1
}

// patienceAtExit is the time for the last export, unless the receiver seems to work.
func (r *receiver) patienceAtExit() (patience time.Duration, limited bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var waited time.Duration
	if !r.began.IsZero() {
		waited = time.Since(r.began)
	}
	switch {
	case r.failing, waited > patienceWithStranger+r.took:
		return patienceWithFailing, true
	case !r.answered:
		return max(patienceWithStranger-waited, patienceWithFailing), true
	}
	return 0, false
}
