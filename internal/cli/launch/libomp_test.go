package launch_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"omptel/internal/cli/launch"
)

func TestLibrariesOf(t *testing.T) {
	if path, needed := launch.LibrariesOf("/bin/sh").Find("libc.so"); !needed || !filepath.IsAbs(path) {
		t.Errorf("the shell's libc: got %q, %t", path, needed)
	}
	if got := launch.LibrariesOf("libomp_test.go"); len(got) != 0 {
		t.Errorf("a text file needs %v", got)
	}
	if got, _ := launch.OffloadProgram([]string{"sh", "-c", ".", "libomp_test.go"}); got != "" {
		t.Errorf("%s does not offload", got)
	}
}

func TestMissingLink(t *testing.T) {
	empty, linked := t.TempDir(), t.TempDir()
	libomp := filepath.Join(linked, "libomp.so")
	if err := os.WriteFile(libomp, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ name, needs, libcFolder, searchPath, want string }{
		{"no link", "libomp.so.5", empty, empty, libomp},
		{"link in LD_LIBRARY_PATH", "libomp.so.5", empty, empty + ":" + linked, ""},
		{"link beside libc", "libomp.so.5", linked, "", ""},
		{"loaded by that name", "libomp.so", empty, "", ""},
		{"another runtime", "libgomp.so.1", empty, "", ""},
	} {
		t.Setenv("LD_LIBRARY_PATH", c.searchPath)
		libraries := launch.Libraries{c.needs: libomp, "libc.so.6": c.libcFolder + "/libc.so.6"}
		if got := libraries.MissingLink(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestLinkFolder(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Chdir(t.TempDir())
	for _, name := range []string{"traces", "a:b", "$LIB"} {
		if err := os.Mkdir(name, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for parent, want := range map[string]string{"traces": "traces", "a:b": temporary, "$LIB": temporary, "absent": temporary} {
		dir, err := launch.LinkFolder(parent, "/llvm/libomp.so.5")
		target, _ := os.Readlink(filepath.Join(dir, "libomp.so"))
		if err != nil || filepath.Dir(dir) != want || target != "/llvm/libomp.so.5" {
			t.Errorf("%s: got %s with a link to %q, %v; want it in %s", parent, dir, target, err, want)
		}
	}
}

func TestPrepend(t *testing.T) {
	for _, c := range []struct {
		inherited string
		earlier   []string
		want      string
	}{
		{"", nil, "LIST=new"},
		{"a:b", nil, "LIST=new:a:b"},
		{"a", []string{"LIST=b:a", "LISTS=x"}, "LIST=new:b:a"},
	} {
		t.Setenv("LIST", c.inherited)
		if got := launch.Prepend(slices.Clone(c.earlier), "LIST", "new"); !slices.Equal(got, append(c.earlier, c.want)) {
			t.Errorf("got %q, want %q and then %s", got, c.earlier, c.want)
		}
	}
}
