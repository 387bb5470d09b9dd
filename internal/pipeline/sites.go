package pipeline

import (
	"slices"
	"strings"

	"omptel/correlate"
	"omptel/internal/source"
)

// refine adds what only the source site can tell.
func (p *Process) refine(s *correlate.Span, place *Place) {
	const mostInFlight = 64
	switch s.Kind {
	case correlate.Copy:
		// Up to LLVM 22 a memset is reported as a copy to the device.
		if s.Region == nil && strings.HasPrefix(place.Routine, "omp_target_memset") {
			s.Kind, s.Direction, s.Host = correlate.Memset, correlate.NoDirection, 0
		}
	case correlate.EnterData, correlate.ExitData:
		if place.Line > 0 && !s.Has(correlate.Nowait) {
			p.pairData(s, entryKey{s.TID, place.Index})
		}
	}
	if s.Has(correlate.Unfinished) && len(p.InFlight) < mostInFlight {
		p.InFlight = append(p.InFlight, Open{s.Kind, place, s.TID})
	}
}

// pairData joins the two regions of a target data construct, which share only their line.
func (p *Process) pairData(s *correlate.Span, key entryKey) {
	const deepest, mostKeys = 256, 1 << 14
	open := p.entries[key]
	switch {
	case s.Kind == correlate.EnterData:
		if len(p.entries) >= mostKeys {
			clear(p.entries)
		}
		p.entries[key] = append(open[max(0, len(open)-deepest):], correlate.Opening{ID: s.ID, Start: s.Start})
	case s.Kind == correlate.ExitData && len(open) > 0:
		detail, opening := *s.Detail, open[len(open)-1]
		detail.Opening = &opening
		s.Detail, p.entries[key] = &detail, open[:len(open)-1]
	}
}

// Place resolves a site's number.
func (p *Process) Place(number uint32) *Place {
	if int(number) < len(p.numbered) && p.numbered[number] != nil {
		return p.numbered[number]
	}
	return p.newPlace(number)
}

func (p *Process) newPlace(number uint32) *Place {
	site := p.Locator.Site(number)
	key := site.Key()
	place := p.places[key]
	if place == nil {
		place = &Place{site, len(p.places)}
		p.places[key] = place
	}
	if number < 1<<20 {
		p.numbered = append(p.numbered, make([]*Place, max(0, int(number)+1-len(p.numbered)))...)
		p.numbered[number] = place
	}
	return place
}

// Variable returns the name of a mapped variable, or "".
func (p *Process) Variable(number uint32) string {
	if number == 0 {
		return ""
	}
	return p.Locator.Site(number).Variable
}

// Frames expands a span's stack, innermost first, without the C library's start-up.
func (p *Process) Frames(s *correlate.Span) []*source.Site {
	var frames []*source.Site
	for _, number := range s.Stack {
		site := p.Locator.Site(number)
		frames = append(frames, site)
		for _, caller := range site.Callers {
			frames = append(frames, &source.Site{Frame: caller, Module: site.Module})
		}
	}
	for len(frames) > 0 && isStartUp(frames[len(frames)-1]) {
		frames = frames[:len(frames)-1]
	}
	// A task's body and the call that runs it are at the same pragma.
	return slices.CompactFunc(frames, func(a, b *source.Site) bool { return a.Line > 0 && a.Frame == b.Frame && a.Offset != b.Offset })
}

func isStartUp(s *source.Site) bool {
	return s.Function == "_start" || strings.HasPrefix(s.Module, "libc.so") || strings.HasPrefix(s.Module, "libc-") ||
		strings.HasPrefix(s.Module, "libpthread")
}
