package compare

import (
	"time"

	"omptel/internal/text"
)

// Run is one that a verdict is about, or a baseline file in its place.
type Run struct {
	Path    string    `json:"path"`         // as the user gave it
	ID      string    `json:"id,omitempty"` // "" for a baseline file
	Program string    `json:"program,omitempty"`
	Start   time.Time `json:"start,omitzero"`
	Age     int64     `json:"age_seconds"`       // since it ended, or since the file was written
	Failure string    `json:"failure,omitempty"` // that --allow-failed let pass, such as "exited with status 1"
}

// String names the run and its age, and any failure, to follow a word such as "Judged".
// It is one line of plain text, which a format with markup must escape.
func (r Run) String() string {
	if r.ID == "" {
		return text.Line("the baseline file " + r.Path + ", which was written " + r.age())
	}
	words := "run " + r.ID
	if r.Program != "" {
		words += " of " + r.Program
	}
	words += " in " + r.Path + ", which ended " + r.age()
	if r.Failure != "" {
		words += " and failed: it " + r.Failure
	}
	return text.Line(words)
}

func (r Run) age() string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch age := uint64(max(r.Age, 0)); {
	case age < 2:
		return "just now"
	case age < 2*minute:
		return text.Count(age) + " s ago"
	case age < 2*hour:
		return text.Count(age/minute) + " min ago"
	case age < 2*day:
		return text.Plural(age/hour, "hour") + " ago"
	default:
		return text.Plural(age/day, "day") + " ago"
	}
}
