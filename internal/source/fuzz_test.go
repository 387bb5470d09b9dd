package source

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"omptel/internal/journal"
)

// seed is a library whose first call looks like clang's for a pragma at f.c:7, inlined in a loop.
// The second leads to a tail call.
const seed = `
struct { int reserved[4]; const char *source; } static ident = {{0}, ";f.c;f;7;1;;"};
void __tgt_target_data_update_mapper(void *), other(int);
static inline void f(void) { __tgt_target_data_update_mapper(&ident); }
static inline void between(void) { f(); }
__attribute__((noinline)) static void last(int n) { other(n + 1); }
int g(int n) { do { between(); last(n); } while (n--); return 1; }`

// buildLibrary compiles C to a small shared library, and returns its bytes.
func buildLibrary(t testing.TB, program string, flags ...string) []byte {
	path := filepath.Join(t.TempDir(), "seed.so")
	flags = append(flags, "-g", "-O2", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro")
	cc := exec.Command("gcc", append(flags, "-xc", "-", "-o", path)...)
	cc.Stdin = strings.NewReader(program)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func moduleOf(data []byte) (*module, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	loaded := &image{File: file}
	return newModule(loaded, &debugInfo{image: loaded}), nil
}

func TestSkimmingFindsTheScopesThatDecodingDoes(t *testing.T) {
	for _, flags := range []string{"-gdwarf-2", "-gdwarf-4 -gz", "-gdwarf-5", "-gdwarf-5 -gdwarf64"} {
		m, err := moduleOf(buildLibrary(t, seed, strings.Fields(flags)...))
		if err != nil || !m.debug.load() {
			t.Fatalf("%s: no debug information: %v", flags, err)
		}
		var decoded, skimmed []dwarf.Offset
		reader := m.debug.data.Reader()
		for entry, _ := reader.Next(); entry != nil; entry, _ = reader.Next() {
			ranges, _ := m.debug.data.Ranges(entry)
			if len(ranges) > 0 && (entry.Tag == dwarf.TagSubprogram || entry.Tag == dwarf.TagInlinedSubroutine) {
				decoded = append(decoded, entry.Offset)
			}
		}
		var parents []int
		for _, s := range skimScopes(m.debug.roots[0].unitHeader, m.debug.info, m.debug.abbreviations) {
			skimmed = append(skimmed, s.offset)
			parents = append(parents, s.parent)
		}
		// g, between in g, f in between, and last.
		if !slices.Equal(skimmed, decoded) || !slices.Equal(parents, []int{noScope, 0, 1, noScope}) {
			t.Errorf("%s: scopes at %v in %v, want them at %v", flags, skimmed, parents, decoded)
		}
	}
}

// FuzzSites damages the seed by a few edits. If the whole file were the input, the
// fuzzer would spend a minute on shortening each one that reaches new code.
func FuzzSites(f *testing.F) {
	const editSize, mostEdits = 3, 8 // an edit is a place in the file and its new byte
	whole := buildLibrary(f, seed)
	locate := func(data []byte, offset uint64) (site Site) {
		_ = withoutPanic(func() {
			m, err := moduleOf(data)
			if err == nil {
				m.buildID()
				m.locate(&site, address{offset: offset, role: journal.RolePragma}, DWARFAlways)
			}
		})
		site.clean()
		return site
	}
	m, _ := moduleOf(whole)
	code := m.Section(".text")
	found := 0
	for offset := code.Addr; offset <= code.Addr+code.Size; offset++ {
		if m.code.CallBefore(offset).Address != 0 || offset == code.Addr+1 {
			f.Add([]byte{}, uint16(len(whole)/2), offset)
			for _, section := range m.Sections {
				f.Add(append(le.AppendUint16(nil, uint16(section.Offset+section.Size/2)), 0xff), uint16(0), offset)
			}
		}
		if locate(whole, offset).Frame == (Frame{"f.c", 7, "f"}) {
			found++
		}
	}
	if found != 1 && m.Machine == elf.EM_X86_64 {
		f.Fatalf("%d addresses of the seed are at the pragma, not only the call's", found)
	}
	f.Fuzz(func(t *testing.T, edits []byte, cut uint16, offset uint64) {
		data := slices.Clone(whole)
		for edit := range slices.Chunk(edits[:min(len(edits)/editSize, mostEdits)*editSize], editSize) {
			data[int(le.Uint16(edit))%len(data)] = edit[2]
		}
		if site := locate(data[:len(data)-int(cut)%len(data)], offset); !utf8.ValidString(site.Label()) {
			t.Errorf("site %+v", site)
		}
	})
}
