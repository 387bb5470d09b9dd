package source

import (
	"strings"

	"omptel/internal/text"
)

// Brief is Label for a sentence. A long name loses its template arguments, and then its middle.
func (s *Site) Brief() string {
	const longest = 40
	name := s.Name()
	if len(name) > longest {
		name = text.Shorten(WithoutArguments(name), longest)
	}
	return strings.TrimSpace(name + " " + text.Shorten(s.Where(), 2*longest))
}
