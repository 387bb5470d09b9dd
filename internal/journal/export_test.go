package journal

import "bytes"

// FromBytes opens a journal in memory.
func FromBytes(data []byte) (*File, error) {
	return newFile("memory", bytes.NewReader(data), func() int64 { return int64(len(data)) })
}
