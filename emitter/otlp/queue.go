package otlp

import (
	"slices"
	"sync"
)

// request is some spans in protobuf's encoding.
type request struct {
	data       []byte
	spans      int
	onAccepted []func() // called if the destination accepts all of the spans
}

// queue holds the requests that wait for their turn. One goroutine pushes, one
// pops, and one waits for room.
type queue struct {
	capacity int // in bytes; a push may exceed it
	joinUpTo int // small requests are joined up to this many bytes

	pushed, popped chan struct{} // each holds one token, which wakes a waiter

	mu       sync.Mutex
	requests []request
	urgent   int // how many at the front came by a push with first set
	bytes    int
	closed   bool
}

func newQueue(capacity, joinUpTo int) *queue {
	return &queue{capacity: capacity, joinUpTo: joinUpTo, pushed: make(chan struct{}, 1), popped: make(chan struct{}, 1)}
}

func wake(waiter chan struct{}) {
	select {
	case waiter <- struct{}{}:
	default:
	}
}

func (q *queue) push(r request, first bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	defer wake(q.pushed)
	q.bytes += len(r.data)
	switch last := len(q.requests) - 1; {
	case first:
		q.requests = slices.Insert(q.requests, q.urgent, r)
		q.urgent++
	case last >= q.urgent && len(q.requests[last].data)+len(r.data) <= q.joinUpTo:
		// In protobuf, two messages in a row are one with the lists of both.
		joined := &q.requests[last]
		joined.data = append(joined.data, r.data...)
		joined.spans += r.spans
		joined.onAccepted = append(joined.onAccepted, r.onAccepted...)
	default:
		q.requests = append(q.requests, r)
	}
}

func (q *queue) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	wake(q.pushed)
}

// pop waits for a request. It returns false when the queue is closed and empty.
func (q *queue) pop() (request, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.requests) == 0 {
		if q.closed {
			return request{}, false
		}
		q.mu.Unlock()
		<-q.pushed
		q.mu.Lock()
	}
	r := q.requests[0]
	q.requests = slices.Delete(q.requests, 0, 1)
	q.urgent = max(q.urgent-1, 0)
	q.bytes -= len(r.data)
	wake(q.popped)
	return r, true
}

func (q *queue) full() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.bytes > q.capacity
}
