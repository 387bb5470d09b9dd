package source

import (
	"debug/elf"
	"strings"
	"testing"

	"omptel/test/harness"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// restoredTailCalls describes the tail calls behind the one call that the function named caller makes.
func restoredTailCalls(t *testing.T, m *module) map[string]string {
	for _, symbol := range m.sizedSymbols() {
		if symbol.Name != "caller" {
			continue
		}
		for offset := symbol.Value + 1; offset <= symbol.Value+symbol.Size; offset++ {
			if m.code.CallBefore(offset).ReturnAddress == 0 {
				continue
			}
			var site Site
			m.locate(&site, address{offset: offset}, DWARFAlways)
			return describeTailCalls(site.TailCalls)
		}
	}
	t.Fatal("caller makes no call")
	return nil
}

func describeTailCalls(paths map[string][]*Site) map[string]string {
	described := map[string]string{}
	for reached, calls := range paths {
		var labels []string
		for _, call := range calls {
			labels = append(labels, strings.Replace(call.Label(), " <stdin>", "", 1))
		}
		described[reached] = strings.Join(labels, " ")
	}
	return described
}

func TestTailCallsAreRestored(t *testing.T) {
	// The functions of a case begin on line 3.
	const before = "#define F __attribute__((noipa)) void\nvoid launch(int), other(int), (*hook)(int);\n"
	const after = "\nint caller(int n) { outer(n); return 1; }"
	for name, c := range map[string]struct {
		functions string
		want      map[string]string // for each function that is reached, the calls, innermost first
	}{
		"a chain": {
			"static F inner(int n) { launch(n + 1); }\nstatic F outer(int n) { inner(n + 1); }",
			map[string]string{"inner": "outer:4", "launch": "inner:3 outer:4"},
		},
		"through the PLT": {
			"F inner(int n) { launch(n + 1); }\nF outer(int n) { inner(n + 1); }",
			map[string]string{"inner": "outer:4", "launch": "inner:3 outer:4"},
		},
		"two callees": {
			"F outer(int n) { if (n) launch(n);\nelse other(2); }",
			map[string]string{"launch": "outer:3", "other": "outer:4"},
		},
		"two ways to one callee": {
			"F inner(int n) { launch(n + 1); }\nF outer(int n) { if (n) inner(n);\nelse launch(2); }",
			map[string]string{"inner": "outer:4"},
		},
		"a pointer, which may be a second way": {"F outer(int n) { if (n) launch(n); else hook(2); }", nil},
		"a cycle": {
			"F outer(int); F inner(int n) { outer(n - 1); }\nF outer(int n) { if (n) inner(n); else launch(2); }", nil,
		},
		"an ordinary call": {"F outer(int n) { launch(n); hook = 0; }", nil},
	} {
		m, err := moduleOf(buildLibrary(t, before+c.functions+after))
		if err != nil {
			t.Fatal(err)
		}
		if m.Machine != elf.EM_X86_64 {
			harness.LeaveOut(t, "needs a compiler for x86-64")
		}
		if diff := cmp.Diff(c.want, restoredTailCalls(t, m), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
