// Package version holds omptel's version. It imports nothing.
package version

// Version is the release's number.
const Version = "0.3.0"
