package findings

import "omptel/internal/source"

// This file finds small_transfers.

// countTiny leaves out the compiler's own copies, which the user cannot gather.
func (d *Detector) countTiny(w *work) {
	const tinyBytes = 1024
	if !w.selected || w.block != nil && (w.block.descriptor || w.block.arguments) {
		return
	}
	at := d.site(w.key)
	if at.copies += w.count; w.bytes <= tinyBytes*w.count {
		// Every site gathers such a finding, though few are reported. It gets no parts, which its remedy does not need.
		f := &at.tiny
		f.count(w)
		f.Copied = 0 // gathered, the bytes are still copied
		if w.variable != at.lastTiny && !f.MoreVariables && !f.named[w.variable] {
			f.addVariables(source.Variables(w.variable))
		}
		at.lastTiny = w.variable
	}
}

// dominatedByTinyCopies is false for a few scalars with each kernel, such as those of a reduction.
func (s *site) dominatedByTinyCopies() bool {
	const least, perKernel = 100, 4
	n := s.tiny.Count
	return n >= least && n > perKernel*s.kernels && 10*n >= 9*s.copies
}
