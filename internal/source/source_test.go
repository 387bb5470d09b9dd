package source

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"unicode/utf8"

	"omptel/internal/journal"
)

func TestReadable(t *testing.T) {
	for symbol, want := range map[string]string{
		"main.omp_outlined_debug__":                          "main",
		".omp_task_entry.":                                   "",
		"_ZN2ns4axpyIdEEvPT_i":                               "ns::axpy<double>",
		"_QMsolverFstepPinner":                               "solver::step::inner",
		"_QQmain..omp_par":                                   "main",
		"__omp_offloading_fe00_98_my_l2_function_l7_debug__": "my_l2_function",
	} {
		if got := readable(symbol); got != want {
			t.Errorf("readable(%q) = %q, want %q", symbol, got, want)
		}
	}
}

func TestInstructionLengths(t *testing.T) {
	for name, code := range map[string]string{
		"vzeroupper":                  "\xc5\xf8\x77",
		"vmovupd %xmm0,0x90(%rsp)":    "\xc5\xf9\x11\x84\x24\x90\x00\x00\x00",
		"vaddsd 0xd3b(%rip),...":      "\xc5\xfb\x58\x05\x3b\x0d\x00\x00",
		"vextractf128 $1,%ymm0,%xmm1": "\xc4\xe3\x7d\x19\xc1\x01",
		"vmovups 0x40(%rax),%zmm0":    "\x62\xf1\x7c\x48\x10\x40\x01",
	} {
		if got := misreadLength([]byte(code + "\xe8\x00\x00\x00\x00")); got != len(code) {
			t.Errorf("%s has %d bytes, not %d", name, len(code), got)
		}
	}
}

// seed is a library whose call looks like clang's for a pragma at f.c:7.
const seed = `
struct { int reserved[4]; const char *source; } static ident = {{0}, ";f.c;f;7;1;;"};
void __tgt_target_data_update_mapper(void *);
int f(void) { __tgt_target_data_update_mapper(&ident); return 1; }`

func FuzzSites(f *testing.F) {
	path := filepath.Join(f.TempDir(), "seed.so")
	cc := exec.Command("gcc", "-g", "-O1", "-shared", "-fPIC", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro", "-xc", "-", "-o", path)
	cc.Stdin = bytes.NewReader([]byte(seed))
	if out, err := cc.CombinedOutput(); err != nil {
		f.Fatalf("%v: %s", err, out)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	locate := func(data []byte, offset uint64) (site Site) {
		_ = withoutPanic(func() error {
			file, err := elf.NewFile(bytes.NewReader(data))
			if err == nil {
				m := &module{image: &image{File: file}}
				m.debug = &debugInfo{image: m.image}
				m.buildID()
				m.locate(&site, address{offset: offset, role: journal.RolePragma}, DWARFAlways)
			}
			return err
		})
		site.clean()
		return site
	}
	file, _ := elf.NewFile(bytes.NewReader(data))
	code, found := file.Section(".text"), 0
	for offset := code.Addr; offset < code.Addr+code.Size; offset++ {
		if locate(data, offset).Frame == (Frame{"f.c", 7, "f"}) {
			found++
			f.Add(data, offset)
			f.Add(data[:len(data)/2], offset)
		}
	}
	if found != 1 && file.Machine == elf.EM_X86_64 {
		f.Fatalf("%d addresses of the seed are at the pragma, not only the call's", found)
	}
	f.Fuzz(func(t *testing.T, data []byte, offset uint64) {
		if site := locate(data, offset); !utf8.ValidString(site.Label()) {
			t.Errorf("site %+v", site)
		}
	})
}
