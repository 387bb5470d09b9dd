package findings

import (
	"omptel/internal/model"
	"omptel/internal/source"
)

// This file finds small_transfers.

// countTiny leaves out the compiler's own copies, which the user cannot gather.
func (d *Detector) countTiny(s *model.Span, w *work) {
	const tinyBytes = 1024
	if !w.selected || w.block != nil && (w.block.descriptor || w.block.arguments || isKernelsVariable(s, w.block)) {
		return
	}
	at := d.site(w.key)
	at.copies++
	if w.bytes <= tinyBytes {
		// Every site gathers such a finding, though few are reported.
		// It gets no parts, which its remedy does not need.
		f := &at.tiny
		f.count(w)
		f.Copied = 0 // gathered, the bytes are still copied
		if w.variable != at.lastTiny && !f.MoreVariables && !f.named[w.variable] {
			f.addVariables(source.Variables(w.variable))
		}
		at.lastTiny = w.variable
	}
}

// isKernelsVariable reports whether a copy is of a whole variable that a kernel's own region maps, such as
// a private array with flang. Those are no pieces of anything, unless a mapper makes very many of them.
func isKernelsVariable(s *model.Span, b *block) bool {
	const mostVariables = 64
	return s.Key.Kind == model.Target && b.Region == s.Parent && b.ordinal < mostVariables && s.Bytes == b.Bytes
}

// dominatedByTinyCopies is false for a few scalars with each kernel, such as those of a reduction.
func (s *site) dominatedByTinyCopies() bool {
	const least, perKernel = 100, 4
	n := s.tiny.Count
	return n >= least && n > perKernel*s.kernels && 10*n >= 9*s.copies
}
