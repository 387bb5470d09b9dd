// Package waits finds out how much of a job's time in MPI was a wait for a rank that came later. It imports model.
//
// The calls of different ranks are matched by counting: the nth send from one rank to another belongs to the nth
// receive there, and the nth collective of a group is the same for all its ranks. A call has waited from its own
// start to that of the last matching call which began before it ended. So a count that is off, as after a pause or
// a receive from any source, finds no wait, and invents none. A wait that the partner only passed on is traced back.
//
// A Log has one process's part, in bounded memory, and Find matches those of a job.
package waits

import (
	"math/bits"
	"slices"

	"omptel/internal/model"
)

// mostEntries is how many of a process's calls are kept. Beyond that, the longest ones stay, and a sample of the rest.
const mostEntries = 1 << 14

// channel is one way between two ranks, or a group. A send and its receive have the same one.
type channel struct {
	from, to int32
	group    uint32
	tag      uint32 // 0 for the messages of all tags
}

// entry is a call's part in one channel, or a call that completes earlier ones.
type entry struct {
	caller     *model.MPICaller // nil if the call is not selected
	start, end int64
	time       int64 // in the call
	awaits     int64 // of a completing call: the start of the one that made its request, or anyRequest
	// weight is the time in the call, or since the channel's previous one. A long wait has a
	// partner that was away for as long, so both are kept.
	weight int64
	channel
	number uint32 // in the channel
	use    model.MPIUse
	tier   uint8 // it is in the samples up to this level
}

type channelState struct {
	count uint32
	last  int64
}

// Log is what Find needs of one process. The zero value is ready.
type Log struct {
	// Set these before Find.
	Rank  int
	Host  string
	Start int64 // of the process, by its host's clock

	entries  []entry
	channels map[channel]*channelState
	requests map[uint32]int64 // when each was made
	// begun has the latest calls that do not block, of which a later call may yet show the weight.
	begun     []entry
	completed bool // one has since
	sampling
}

// sampling says which entries are kept. The zero value keeps all.
type sampling struct {
	level uint8
	heavy int64
}

func (s sampling) keeps(e *entry) bool { return e.tier >= s.level || e.weight >= s.heavy }

// self stands for the log's own rank in a channel, until that is known.
const self = -1

const anyRequest, unknownRequest = -1, -2

// Add takes the span of a call. One that is not selected may still be another's partner.
func (l *Log) Add(s *model.Span, selected bool) {
	call := s.Call
	e := entry{start: s.Start, end: s.End, time: call.Time, weight: call.Time, use: call.Use}
	if selected {
		e.caller = call.Caller
	}
	if call.Use&model.MPICompletes != 0 {
		for i := range l.begun {
			l.begun[i].weight = max(l.begun[i].weight, e.weight)
			e.tier = l.begun[i].tier
		}
		l.completed = true
		e.awaits = l.takeRequest(call.Request)
		l.keep(&e)
	} else if call.Request != 0 {
		if l.requests == nil || len(l.requests) >= mostEntries {
			l.requests = map[uint32]int64{}
		}
		l.requests[call.Request] = s.Start
	}
	if call.Group != 0 {
		l.post(e, channel{group: call.Group})
	}
	// A send is in two channels, since its receive may be for any tag.
	if call.To != model.NoRank {
		l.post(e, channel{from: self, to: int32(call.To)})
		l.post(e, channel{from: self, to: int32(call.To), tag: call.ToTag})
	}
	if call.From != model.NoRank {
		l.post(e, channel{from: int32(call.From), to: self, tag: call.FromTag})
		if call.FromTag != 0 && e.use&model.MPIPeeks == 0 {
			l.stateOf(channel{from: int32(call.From), to: self}).count++
		}
	}
}

func (l *Log) takeRequest(request uint32) (made int64) {
	made, isKnown := l.requests[request]
	delete(l.requests, request)
	switch {
	case request == 0:
		return anyRequest
	case !isKnown:
		return unknownRequest
	}
	return made
}

func (l *Log) stateOf(c channel) *channelState {
	state := l.channels[c]
	if state == nil {
		if l.channels == nil {
			l.channels = map[channel]*channelState{}
		}
		state = new(channelState)
		l.channels[c] = state
	}
	return state
}

func (l *Log) post(e entry, c channel) {
	state := l.stateOf(c)
	e.channel, e.number, e.tier = c, state.count, tierOf(state.count)
	e.weight = max(e.weight, e.start-state.last)
	if e.use&model.MPIPeeks == 0 {
		state.count++
		state.last = e.start
	}
	if e.use&model.MPIBlocks != 0 {
		l.keep(&e)
		return
	}
	const mostBegun = 256
	if l.completed || len(l.begun) == mostBegun {
		l.keepBegun()
	}
	l.begun = append(l.begun, e)
}

func (l *Log) keepBegun() {
	for i := range l.begun {
		l.keep(&l.begun[i])
	}
	l.begun, l.completed = l.begun[:0], false
}

// tierOf is the same in all ranks, so that their samples match. Each level has half of the one before. Neighbours
// share a tier, since one wait may be for several messages.
func tierOf(number uint32) uint8 {
	const neighbours, goldenRatio = 4, 0x9e3779b97f4a7c15
	hash := uint64(number/neighbours+1) * goldenRatio
	return uint8(bits.LeadingZeros64((hash ^ hash>>29) * goldenRatio))
}

func (l *Log) keep(e *entry) {
	if !l.keeps(e) {
		return
	}
	l.entries = append(l.entries, *e)
	if len(l.entries) >= mostEntries {
		l.thin()
	}
}

// thin leaves at most a quarter of the entries for their weight, and a quarter as the sample.
func (l *Log) thin() {
	weights, tiers := make([]int64, len(l.entries)), make([]uint8, len(l.entries))
	for i, e := range l.entries {
		weights[i], tiers[i] = e.weight, e.tier
	}
	slices.Sort(weights)
	slices.Sort(tiers)
	lastDropped := len(l.entries) * 3 / 4
	l.heavy = max(l.heavy, weights[lastDropped]+1)
	l.level = max(l.level, tiers[lastDropped]+1)
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool { return !l.keeps(&e) })
}
