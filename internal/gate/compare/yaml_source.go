package compare

// This file parses YAML as people type and paste it: with tabs, and with the
// no-break spaces of a web page. Those count as spaces, except where that
// would be a guess: in the indentation, and inside a pattern.

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"omptel/internal/gate/baseline"
)

// yamlSource is a file's lines, as typed and as the parser gets them.
type yamlSource struct{ typed, clean []string }

var (
	dashAndTab  = regexp.MustCompile(`^( *-)\t[ \t]*`)
	documentEnd = regexp.MustCompile(`^\.\.\.(\s|$)`)
	bareStar    = regexp.MustCompile(`^[^#'"]*[-:,\[]\s*\*[\w-]*[./*:]`)
)

func newYAMLSource(text string) *yamlSource {
	s := &yamlSource{typed: strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")}
	for _, line := range s.typed {
		if strings.ContainsFunc(line, isOddSpace) {
			line = dashAndTab.ReplaceAllString(strings.Map(plainSpace, line), "$1 ")
		}
		if saysNothing(line) {
			line = strings.TrimSpace(line)
		} else if documentEnd.MatchString(line) {
			line = "---" + line[3:] // the parser takes no text after "..." otherwise
		}
		s.clean = append(s.clean, line)
	}
	return s
}

func isOddSpace(r rune) bool { return baseline.OddSpace(r) != "" }

// plainSpace turns a space of any kind but a tab into a plain one, and drops what is invisible.
func plainSpace(r rune) rune {
	switch {
	case r == '\t' || !isOddSpace(r):
		return r
	case unicode.IsSpace(r):
		return ' '
	}
	return -1
}

func saysNothing(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

// firstOddSpace names the first odd space of a text, or returns "".
func firstOddSpace(text string) string {
	for _, r := range text {
		if name := baseline.OddSpace(r); name != "" {
			return name
		}
	}
	return ""
}

// parse returns the top node of each document, with no aliases left in it.
func (s *yamlSource) parse() ([]*yaml.Node, error) {
	var documents []*yaml.Node
	nodeLines := map[int]bool{}
	aliases := aliasResolver{sizes: map[*yaml.Node]int{}}
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(s.clean, "\n")))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, s.checkSpaces(nodeLines)
		} else if err != nil {
			return nil, s.explain(err)
		}
		markLines(&document, nodeLines)
		if _, err := aliases.resolve(&document); err != nil {
			return nil, err
		}
		documents = append(documents, document.Content...)
	}
}

func markLines(node *yaml.Node, lines map[int]bool) {
	lines[node.Line] = true
	for _, child := range node.Content {
		markLines(child, lines)
	}
}

// checkSpaces refuses the odd spaces that may change the file's structure.
// YAML allows tabs before the lines of [a list] or {a mapping}. Elsewhere they
// may join a line to the value above it; then no node begins on that line.
func (s *yamlSource) checkSpaces(nodeLines map[int]bool) error {
	for i, line := range s.typed {
		trimmed := strings.TrimSpace(line)
		if at := strings.IndexAny(trimmed, "\v\f\u0085\u2028\u2029"); at >= 0 {
			odd := firstOddSpace(trimmed[at:])
			return lineError{i + 1, fmt.Errorf("the line has %s; remove it, or begin a new line", odd)}
		}
		if saysNothing(s.clean[i]) {
			continue
		}
		tabsAllowed := nodeLines[i+1] || strings.ContainsAny(strings.TrimSpace(s.clean[i])[:1], "[]{},")
		for _, r := range line {
			if r != ' ' && !isOddSpace(r) {
				break
			}
			if r != ' ' && unicode.IsSpace(r) && (r != '\t' || !tabsAllowed) {
				odd := baseline.OddSpace(r)
				return lineError{i + 1, fmt.Errorf("the line is indented with %s; YAML needs plain spaces", odd)}
			}
		}
	}
	return nil
}

// explain looks for the usual causes of the parser's errors, which name none.
func (s *yamlSource) explain(parseErr error) error {
	if err := s.checkSpaces(nil); err != nil {
		return err
	}
	for i, line := range s.typed {
		if bareStar.MatchString(line) {
			return lineError{i + 1, errors.New("a pattern that begins with * needs quotes, or YAML takes it for an alias")}
		}
		if dashAndTab.MatchString(line) {
			return fmt.Errorf("%w (line %d has a tab after the dash; YAML needs plain spaces)", parseErr, i+1)
		}
	}
	return parseErr
}

// mentionOddSpace adds to an error what the user cannot see in its line.
func (s *yamlSource) mentionOddSpace(err error) error {
	located, ok := errors.AsType[lineError](err)
	if !ok || located.line > len(s.typed) {
		return err
	}
	odd := firstOddSpace(s.typed[located.line-1])
	if odd == "" || strings.Contains(err.Error(), odd) {
		return err
	}
	return lineError{located.line, fmt.Errorf("%w (the line has %s)", located.error, odd)}
}

// oddSpaceInside names an odd space that was typed within a scalar, or returns "".
func (s *yamlSource) oddSpaceInside(node *yaml.Node) string {
	if strings.Contains(node.Value, "\t") {
		return baseline.OddSpace('\t')
	}
	i := node.Line - 1
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		i++ // the text begins below the | or >
	}
	if i >= len(s.typed) {
		return ""
	}
	changedByCleaning := strings.Contains(s.clean[i], node.Value) && !strings.Contains(s.typed[i], node.Value)
	if !changedByCleaning {
		return ""
	}
	return firstOddSpace(strings.ReplaceAll(s.typed[i], "\t", ""))
}
