package journal

// decodeBatch is how many records of a thread are decoded at a time. A whole
// chunk's records would take a megabyte for each thread.
const decodeBatch = 32

// stream is one thread's chunks, and how far they have been read.
type stream struct {
	thread  uint32
	queue   []block // chunks not yet begun
	begun   bool    // there is a current chunk
	inSlot  bool    // seen in a slot at the last refresh
	merging bool    // in the reader's heap

	chunk   block
	payload []byte
	buffer  []byte // for payloads that are read from the file
	decoder decoder
	batch   *[decodeBatch]Record
	decoded []Record // the part of batch that has not been delivered

	nextTime int64 // of the first decoded record, or else of the first queued chunk
}

// add takes a chunk, or a longer copy of one that was seen in its slot.
func (s *stream) add(b block) {
	last := &s.chunk
	if len(s.queue) > 0 {
		last = &s.queue[len(s.queue)-1]
	}
	switch {
	case !s.begun && len(s.queue) == 0, b.sequence > last.sequence:
		s.queue = append(s.queue, b)
	case b.sequence < last.sequence || last.snapshot == nil || b.length < last.length:
		// An old copy: the chunk is sealed, or known further.
	case b.snapshot != nil && b.length == last.length:
		// The slot has not changed.
	case len(s.queue) == 0:
		s.queue = append(s.queue, b)
	default:
		*last = b
	}
}

// begin starts on a chunk, or continues a longer copy of the current one.
func (s *stream) begin(b block, payload []byte, newDecoder func() decoder) {
	isFresh := s.decoder == nil
	if isFresh {
		s.decoder = newDecoder()
	}
	if isFresh || b.sequence != s.chunk.sequence {
		s.decoder.begin(b)
	}
	if s.batch == nil {
		s.batch = new([decodeBatch]Record)
	}
	s.chunk = b
	s.begun = true
	s.payload = payload
}

// advance sets nextTime, and reports whether the stream has anything more. It
// may overwrite the records that have been delivered.
func (s *stream) advance() (more, malformed bool) {
	if len(s.decoded) == 0 && len(s.payload) > 0 {
		var n int
		n, malformed = s.decoder.decode(s.payload, s.batch[:])
		s.decoded = s.batch[:n]
	}
	switch {
	case len(s.decoded) > 0:
		s.nextTime = s.decoded[0].Time
	case len(s.queue) > 0:
		s.nextTime = s.queue[0].firstTime // loading it is put off until then
	default:
		return false, malformed
	}
	return true, malformed
}

// take returns the first decoded record, and those after it that precede a time.
func (s *stream) take(until int64) (run []Record) {
	n := len(s.decoded)
	if s.decoded[n-1].Time >= until {
		for n = 1; n < len(s.decoded) && s.decoded[n].Time < until; {
			n++
		}
	}
	run, s.decoded = s.decoded[:n], s.decoded[n:]
	return run
}

// unsealed reports whether the stream's chunk may still grow.
func (s *stream) unsealed() bool { return s.chunk.snapshot != nil }

// release frees the memory of a stream that has nothing more for now.
func (s *stream) release() {
	s.batch, s.decoded, s.payload, s.buffer = nil, nil, nil, nil
	if !s.unsealed() {
		s.decoder = nil
	}
}

// streamHeap orders streams by what they have next.
type streamHeap []*stream

func (h streamHeap) Len() int      { return len(h) }
func (h streamHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *streamHeap) Push(s any)   { *h = append(*h, s.(*stream)) }

func (h streamHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	return a.nextTime < b.nextTime || a.nextTime == b.nextTime && a.thread < b.thread
}

func (h *streamHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// sink is heap.Fix(h, 0) without its indirect calls, which every event would pay for.
func (h streamHeap) sink() {
	for i, child := 0, 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h.Less(child+1, child) {
			child++
		}
		if !h.Less(child, i) {
			return
		}
		h.Swap(i, child)
	}
}
