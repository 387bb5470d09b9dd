// Package hoist finds the loop that repeats a construct, and what an array is called there.
// It imports source and its outline.
package hoist

import (
	"strings"

	"omptel/internal/source"
)

// Array is one variable that a construct allocates and frees again and again.
type Array struct {
	Name     string // as the construct's clause spells it, such as u[0:n]; "" if unknown
	To, From bool   // it is copied in after its allocation, and out before its free
	// Known says that the shim saw the clause, so that the name is its text and the direction is certain.
	Known bool
	// Varies says that the name has stood for several addresses or sizes.
	Varies bool
	// HostChanged says that hashes show the host changing it between two of its mappings.
	HostChanged bool
}

// BaseName returns u for u[0:n] and for u(1:n).
func BaseName(name string) string {
	if end := strings.IndexAny(name, "[("); end > 0 {
		return name[:end]
	}
	return name
}

// Construct is a target or target data construct, as one stack reaches it.
type Construct struct {
	Stack  []*source.Site // the construct, and then its callers as far as they are known
	Arrays []Array
}
