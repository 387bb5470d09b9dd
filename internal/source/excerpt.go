package source

import "strings"

// Lines returns those of the lines first to last that a file has, by their numbers. The result is
// nil if the file cannot be read, or was written after the program was built (see Site.Built).
func Lines(path string, built int64, first, last int) map[int]string {
	file := readSource(path, built)
	if file == nil {
		return nil
	}
	lines := map[int]string{}
	for n := max(first, 1); n <= last && n < len(file.lineStarts); n++ {
		line := string(file.text[file.lineStarts[n-1]:file.lineStarts[n]])
		lines[n] = strings.TrimRight(strings.TrimPrefix(line, "\uFEFF"), " \t\r\n")
	}
	return lines
}
