package text

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// Markdown escapes s so that it stays text: no markup, link, mention or issue number.
func Markdown(s string) string { return markdownEscaper.Replace(Line(s)) }

var markdownEscaper = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "@", "@&#8203;", "#", "\\#&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

// Wrap breaks s into lines of at most width characters, where it has spaces.
// Lines after the first begin with indent.
func Wrap(s, indent string, width int) string {
	return wrap(strings.Split(Line(s), " "), indent, width)
}

var (
	codeSpan     = regexp.MustCompile("`[^`]+`")
	wordWithCode = regexp.MustCompile("(?:`[^`]+`|[^ ])+")
)

// WrapAroundCode is Wrap for a text with commands between backquotes, which it never breaks.
func WrapAroundCode(s, indent string, width int) string {
	return wrap(wordWithCode.FindAllString(Line(s), -1), indent, width)
}

// MarkdownAroundCode is Markdown for such a text. Those become code, in which nothing is markup.
func MarkdownAroundCode(s string) string {
	s = Line(s)
	var out strings.Builder
	done := 0
	for _, code := range codeSpan.FindAllStringIndex(s, -1) {
		if code[0] > 0 && code[0] == done { // two backquotes in a row would open another kind of span
			out.WriteString(" ")
		}
		out.WriteString(Markdown(s[done:code[0]]) + s[code[0]:code[1]])
		done = code[1]
	}
	return out.String() + Markdown(s[done:])
}

func wrap(words []string, indent string, width int) string {
	var out strings.Builder
	column := 0
	for i, word := range words {
		length := utf8.RuneCountInString(word)
		switch {
		case i == 0:
		case column+1+length > width && column > len(indent):
			out.WriteString("\n" + indent)
			column = len(indent)
		default:
			out.WriteByte(' ')
			column++
		}
		out.WriteString(word)
		column += length
	}
	return out.String()
}

// Style says what the output may use.
type Style struct {
	Width  int
	Colour bool
}

// The colours, as ANSI parameters.
const (
	Bold   = "1"
	Faint  = "2"
	Red    = "31"
	Green  = "32"
	Yellow = "33"
)

// Paint colours s if the style allows it.
func (st Style) Paint(colour, s string) string {
	if !st.Colour {
		return s
	}
	return "\x1b[" + colour + "m" + s + "\x1b[0m"
}
