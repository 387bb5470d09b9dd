package match

// likeness is above 0 for two sites of one kind, and higher the more they agree.
func likeness(a, b *entry) float64 {
	if a.site.Kind != b.site.Kind {
		return 0
	}
	score := 1.0
	if a.sameWork(b) {
		score += 8
	}
	if a.site.Count == b.site.Count {
		score += 2
	}
	for k := range a.figures {
		if most := max(a.figures[k], b.figures[k]); most > 0 {
			score += 0.4 * float64(min(a.figures[k], b.figures[k])) / float64(most)
		}
	}
	if a.route != b.route {
		score /= 16 // the same wrapper with other work is the likelier pair
	}
	return score
}

// idleLikeness prefers a kernel that ran on neither side, so that a deleted one does not take its twin.
func idleLikeness(a, b *entry) float64 {
	switch {
	case a.site.idle() && b.site.idle():
		return 8
	case a.site.idle() || b.site.idle():
		return 1
	}
	return 0
}
