package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// siteAtMark writes a file, and returns the site on the line of the @ in its text.
func siteAtMark(t *testing.T, name, text string) *Site {
	before, after, _ := strings.Cut(text, "@")
	site := &Site{Frame: Frame{File: name, Line: strings.Count(before, "\n") + 1}, Dir: t.TempDir(), Built: time.Now().Add(time.Hour).UnixNano()}
	if err := os.WriteFile(filepath.Join(site.Dir, name), []byte(before+after), 0o666); err != nil {
		t.Fatal(err)
	}
	return site
}

func TestSiteText(t *testing.T) {
	const target, loop = "@#pragma omp target\n", "@!$omp target teams distribute\n"
	for _, c := range []struct {
		file   string
		hash   func(*Site) string
		groups [][]string // the texts of a group have one hash, which no other group has
	}{
		{"a.c", KernelText, [][]string{
			{target + "a[0]=0; x=1;", "void f() {\r\n@ # pragma omp target \\\r\n if(0) // it's\r\n#pragma omp teams\r\n{ a[0] = 0; /* } */ }\r\nx=2; }"},
			{target + "for(i=0;i<n;i++) a[i]=0; x=1;", "#if A\n" + target + "#else\n#pragma omp for\n#endif\nfor (i=0; i<n; i++) {\n a[i]=0;\n}\nx=2;"},
			{target + "for(i=0;i<n;i++) a[i]=1;"},
			{target + "{ a[0]=0; x=1; }"},
			{target + "if (x) { y=1; } else y=2;"},
			{target + "if (x) { y=1; } else y=3;"},
			{target + "g([] { y=1; }, 1);"},
			{target + "g([] { y=1; }, 2);"},
		}},
		{"a.c", StatementText, [][]string{
			{"@#pragma omp target update to(a)\nx=1;", "if (x)\n@#pragma omp target \\\r\n update to( a ) // b\r\nx=2;"},
			{"@#pragma omp target update to(b)"},
			{"@f(a, b);\nx=1;", "x=2;\nf(a,\n@b); // c", "@for (;;) { f(a,b); }"},
			{"@f(b, a);"},
			{"@if (f(a)) {\nx=1; }", "@if(f(a))\n{ x=2; }"},
		}},
		{"a.F90", KernelText, [][]string{
			{
				loop + "do i=1,n\ndo j=1,f(1,2)\na(i)=0\nend do\ndone=g(1,2)\nend do\nx=1",
				"@ !$OMP TARGET &\r\n !$omp& map(a)\r\nDO i = 1, & ! it's\r\n! c\r\n & n\r\ndo j=1,f(1,2); a(i)=0; enddo\r\ndone=g(1,2)\r\nenddo\r\n!$omp end target\r\nx=2",
			},
			{loop + "do i=1,n\ndo j=1,f(1,2)\na(i)=0\nend do\ndone=g(1,3)\nend do"},
			{"@!$omp target\nblock\nx=1\nend block\ny=1", "@!$omp target\nblock\nx=1\nend block\n!$omp end target"},
		}},
		{"a.f90", StatementText, [][]string{{"@call f(a,b) ! c\nx=1", "CALL F(a, &\n@ b)"}, {"@call f('a!b')"}, {"@call f('a!B')"}}},
		{"a.f", KernelText, [][]string{{
			"@c$omp target parallel do\n      do 10 i=1,n\n      a(i)=0\n   10 continue\n      x=1",
			"@!$omp target teams\n!$omp+ loop\n      do 10 i=1,\nC note\n     1 n\n      a(i)=0\n10    continue\n      x=2",
		}}},
	} {
		seen := map[string]string{"": "no text"}
		for _, group := range c.groups {
			hash := c.hash(siteAtMark(t, c.file, group[0]))
			if other, taken := seen[hash]; taken {
				t.Errorf("%q has the hash of %q", group[0], other)
			}
			seen[hash] = group[0]
			for _, text := range group[1:] {
				if c.hash(siteAtMark(t, c.file, text)) != hash {
					t.Errorf("%q has another hash than %q", text, group[0])
				}
			}
		}
	}
}

func TestSiteTextIsEmptyInDoubt(t *testing.T) {
	for name, spoil := range map[string]func(*Site){
		"newer than the binary": func(s *Site) { s.Built = 1 },
		"gone":                  func(s *Site) { s.File = "b.c" },
		"no line":               func(s *Site) { s.Line = 0 },
		"a blank line":          func(s *Site) { s.Line = 1 },
		"past the file":         func(s *Site) { s.Line = 9 },
	} {
		site := siteAtMark(t, "a.c", "\n@#pragma omp target\nx=1;")
		spoil(site)
		if KernelText(site) != "" || StatementText(site) != "" {
			t.Errorf("%s: it has a hash", name)
		}
	}
}
