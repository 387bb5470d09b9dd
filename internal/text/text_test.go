package text_test

import (
	"strings"
	"testing"

	"omptel/internal/text"
)

func TestFormatting(t *testing.T) {
	for _, c := range [][2]string{
		{text.Count(1234567), "1,234,567"},
		{text.Plural(1, "copy"), "1 copy"},
		{text.Plural(0, "copy"), "0 copies"},
		{text.Plural(2, "day"), "2 days"},
		{text.Plural(2, "process"), "2 processes"},
		{text.Plural(2, "launch"), "2 launches"},
		{text.Plural(uint64(1000), "span"), "1,000 spans"},
		{text.FirstFew([]string{"a", "b"}, 2), "a, b"},
		{text.FirstFew([]string{"a", "b", "c"}, 2), "a, b and 1 more"},
		{text.Bytes(1023), "1023 B"},
		{text.Bytes(3 << 19), "1.5 MiB"},
		{text.Duration(0), "0 ns"},
		{text.Duration(999), "999 ns"},
		{text.Duration(1234), "1.23 µs"},
		{text.Duration(999_499), "999 µs"},
		{text.Duration(999_500_001), "1 s"},
		{text.Duration(86400e9), "86400 s"},
		{text.Shorten("abcdefgh", 5), "ab…gh"},
		{text.Shorten("äöüßäöü", 4), "äö…ü"},
		{text.Shorten("äöü", 3), "äöü"},
		{text.Wrap("äää bbb ccc ddd", "  ", 7), "äää bbb\n  ccc\n  ddd"},
		{text.Wrap("unbreakable a", "", 4), "unbreakable\na"},
		{text.Nearest("reprot", []string{"run", "report", "export"}), "report"},
		{text.Style{}.Paint(text.Red, "a"), "a"},
		{text.Style{Colour: true}.Paint(text.Red, "a"), "\x1b[31ma\x1b[0m"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestForeignTextStaysText(t *testing.T) {
	var json strings.Builder
	if err := text.WriteJSON(&json, []string{"f<int>\n"}); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{json.String(), "[\n  \"f<int>\\n\"\n]\n"},
		{text.Valid("ä\xff"), "ä\uFFFD"},
		{text.Line("ä\n\x1b[2J\u009b\u202e"), "ä??[2J??"},
		{text.ShellWord("./a-b_c.out"), "./a-b_c.out"},
		{text.ShellWord(""), "''"},
		{text.ShellWord("a $b c"), "'a $b c'"},
		{text.ShellWord("it's"), `'it'\''s'`},
		{text.Markdown("*p | u[0]\n"), `\*p \| u\[0\]?`},
		{text.Markdown("<b>&`"), "&lt;b&gt;&amp;\\`"},
		{text.Markdown("@me #1 http://a"), `@&#8203;me \#&#8203;1 http:&#8203;//a`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestParseCount(t *testing.T) {
	for s, want := range map[string]uint64{"0": 0, "50000": 50_000, "50k": 50_000, "2M": 2_000_000} {
		if got, err := text.ParseCount(s); got != want || err != nil {
			t.Errorf("%q: got %d, %v; want %d", s, got, err, want)
		}
	}
	for _, s := range []string{"", "many", "-1", "5kB", "5Ki", "99999999999999999999"} {
		if got, err := text.ParseCount(s); err == nil {
			t.Errorf("%q: got %d, want an error", s, got)
		}
	}
}

func TestACommandStaysWhole(t *testing.T) {
	const command = "`omptel fix --build make -- ./a_b`"
	const remedy = "For a_b.c:7 run " + command + ". One ` is text."
	if got, want := text.WrapAroundCode(remedy, " ", 20), "For a_b.c:7 run\n "+command+".\n One ` is text."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := text.MarkdownAroundCode(remedy), "For a\\_b.c:7 run "+command+". One \\` is text."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
