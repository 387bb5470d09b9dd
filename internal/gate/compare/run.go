package compare

import "time"

// Run is one that a verdict is about, or a baseline file in its place.
type Run struct {
	Path    string    `json:"path"`         // as the user gave it
	ID      string    `json:"id,omitempty"` // "" for a baseline file
	Program string    `json:"program,omitempty"`
	Start   time.Time `json:"start,omitzero"`
	Age     int64     `json:"age_seconds"`       // since it ended, or since the file was written
	Failure string    `json:"failure,omitempty"` // that --allow-failed let pass, such as "exited with status 1"
}
