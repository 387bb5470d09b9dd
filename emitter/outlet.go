package emitter

import "omptel/emitter/otlp"

// Queue takes batches for delivery. An otlp.Sender is one.
type Queue interface {
	Send(otlp.Batch)
	// SendFirst puts a batch ahead of those of Send.
	SendFirst(otlp.Batch)
	// WaitForRoom waits while the queue is full, and returns false if interrupt is closed first.
	WaitForRoom(interrupt <-chan struct{}) bool
}

// outlet puts the summaries, with the process span, ahead of the detail. They
// are known only at the end of the journal, so during an exit a full queue must
// not stop the reading: the detail from there on is left to a second reading.
// Spans come in the same order each time, so a count says where that takes over.
type outlet struct {
	queue   Queue
	exiting <-chan struct{}

	summaries  bool // they are being written now
	postponing bool // no more detail is sent in this reading
	sent       int  // detailed spans

	// What an earlier reading has sent.
	skipDetail    int
	skipSummaries bool
}

// wantsNext is asked once for each span, and reports whether to send it.
func (o *outlet) wantsNext() bool {
	switch {
	case o.summaries:
		return !o.skipSummaries
	case o.postponing:
		return false
	case o.skipDetail > 0:
		o.skipDetail--
		return false
	}
	o.sent++
	return true
}

func (o *outlet) send(batch otlp.Batch) {
	// Only an exit is in a hurry. Other exports keep their order, so that a file is always the same.
	if o.summaries && o.exiting != nil {
		o.queue.SendFirst(batch)
		return
	}
	o.queue.Send(batch)
	o.postponing = !o.queue.WaitForRoom(o.exiting)
}

func (o *outlet) beginSummaries() { o.summaries = true }

// endSummaries also ends the hurry: nothing waits behind the detail any more.
func (o *outlet) endSummaries() {
	o.summaries = false
	o.exiting = nil
}

// rest is the outlet for the second reading.
func (o *outlet) rest() *outlet {
	return &outlet{queue: o.queue, skipDetail: o.sent, skipSummaries: true}
}
