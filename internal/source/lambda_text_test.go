package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// lambdaAtMark writes a file, and returns the site of the lambda that follows the @ in its text.
func lambdaAtMark(t *testing.T, text string) *Site {
	before, after, _ := strings.Cut(text, "@")
	site := &Site{
		Dir: t.TempDir(), Built: time.Now().Add(time.Hour).UnixNano(),
		Lambda:       &Frame{File: "a.cpp", Line: strings.Count(before, "\n") + 1},
		LambdaColumn: len(before) - strings.LastIndex(before, "\n"),
	}
	if err := os.WriteFile(filepath.Join(site.Dir, "a.cpp"), []byte(before+after), 0o666); err != nil {
		t.Fatal(err)
	}
	return site
}

func TestLambdaText(t *testing.T) {
	// Each group is one lambda.
	groups := [][]string{
		{
			"f(@[=](int i) { a[i] = 0; });",
			"\r\n\r\n\tg(\"é\", @[ = ] (int i) // }\r\n{\r\n a[i]=0; /* it's caf\xe9 */\r\n}, 2);\r\n",
			"f([=](int i) { a[i] = 1; }, @[=](int i) { \\\n a[i] = 0; });",
		},
		{"f(@[=](int i) { a[i] = 1; }, [=](int i) { a[i] = 0; });"},
		{"f(@KOKKOS_LAMBDA(int i) { a[i] = 0; });", "f(@KOKKOS_LAMBDA (int i)\n{ a[i] = 0; }, 1);"},
		{"f(@KOKKOS_LAMBDA(int i) { a[i] = 1; });"},
		{"@FORALL(i, { a[i] = 0; }) x = 1;", "@FORALL(i, {a[i] = 0;}); x = 2;"},
		{"@FILL(a, 0); { x = 1; }", "@FILL(a,0); { x = 2; }"},
		{"f(@[v = T{1}](T t = {}) -> pair<int, int> { return 1; });"},
		{"f(@[v = T{1}](T t = {}) -> pair<int, int> { return 2; });"},
		{`f(@[] { g('}', "\"}", 1'000, R"x("})x", 1); }, 1);`, `f(@[]{g('}',"\"}",1'000,R"x("})x",1);}, 2);`},
		{`f(@[] { g('}', "\"}", 1'000, R"x("})x", 2); });`},
		{`f(@[] { g("a b"); });`},
		{`f(@[] { g("a  b"); });`},
	}
	seen := map[string]string{"": "no lambda"}
	for _, group := range groups {
		hash := LambdaText(lambdaAtMark(t, group[0]))
		if other, taken := seen[hash]; taken {
			t.Errorf("%q has the hash of %q", group[0], other)
		}
		seen[hash] = group[0]
		for _, text := range group[1:] {
			if LambdaText(lambdaAtMark(t, text)) != hash {
				t.Errorf("%q has another hash than %q", text, group[0])
			}
		}
	}
}

func TestLambdaTextIsEmptyInDoubt(t *testing.T) {
	for name, spoil := range map[string]func(*Site){
		"newer than the binary": func(s *Site) { s.Built = 1 },
		"gone":                  func(s *Site) { s.Lambda.File = "b.cpp" },
		"a folder":              func(s *Site) { s.Lambda.File = "." },
		"no lambda":             func(s *Site) { s.Lambda = nil },
		"no column":             func(s *Site) { s.LambdaColumn = 0 },
		"not at a lambda":       func(s *Site) { s.LambdaColumn-- },
		"past the line":         func(s *Site) { s.LambdaColumn = 99 },
		"past the file":         func(s *Site) { s.Lambda.Line = 3 },
		"never closed":          func(s *Site) { s.Lambda.Line = 2 },
	} {
		site := lambdaAtMark(t, "f(@[] {});\nf([] {")
		if LambdaText(site) == "" {
			t.Fatal("the lambda has no hash")
		}
		spoil(site)
		if LambdaText(site) != "" {
			t.Errorf("%s: it has a hash", name)
		}
	}
}
