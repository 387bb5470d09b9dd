package machine

import (
	"debug/elf"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
)

// The layout of a test's module.
const (
	functionStart = 0x1000
	stubStart     = 0x2000 // an entry of the PLT, which jumps through importSlot
	importSlot    = 0x3000
	pointerSlot   = 0x3008 // holds pointee
	pointee       = 0x4000
)

// module is one function, and one imported function that it may call.
type module struct {
	function []byte
	stub     []byte
	imported string
}

func fromHex(t *testing.T, text string) []byte {
	code, err := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func (m module) Read(address uint64, n int) []byte {
	code := m.stub
	if address != stubStart {
		code = m.function[min(address-functionStart, uint64(len(m.function))):]
	}
	return code[:min(n, len(code))]
}

func (m module) Pointer(address uint64) (uint64, string) {
	switch address {
	case importSlot:
		return 0, m.imported
	case pointerSlot:
		return pointee, ""
	}
	return 0, ""
}

func (m module) FunctionBounds(address uint64) (start, end uint64, found bool) {
	end = functionStart + uint64(len(m.function))
	return functionStart, end, functionStart <= address && address < end
}

func (m module) CodeBounds(address uint64) (start, end uint64, found bool) {
	return m.FunctionBounds(address)
}

// code reads the module as x86-64's.
func (m module) code() *Code {
	m.stub = []byte("\xf3\x0f\x1e\xfa\xff\x25\xf6\x0f\x00\x00") // endbr64; jmp *importSlot
	return New(elf.FileHeader{Machine: elf.EM_X86_64, Type: elf.ET_DYN}, m)
}

// callAtMark returns the call that ends at the | in a function's code.
func callAtMark(t *testing.T, text, imported string) Call {
	before, after, _ := strings.Cut(text, "|")
	m := module{function: fromHex(t, before+after), imported: imported}
	return m.code().CallBefore(functionStart + uint64(len(fromHex(t, before))))
}

func TestArgumentsAreFollowedBack(t *testing.T) {
	const call = "ffd0 |" // call *%rax
	for assembly, c := range map[string]struct {
		code string
		want uint64
	}{
		"mov $7,%edi":                                  {"bf07000000", 7},
		"lea 0x10(%rip),%rdi":                          {"488d3d10000000", functionStart + 7 + 0x10},
		"mov pointerSlot(%rip),%rdi":                   {"488b3d01200000", pointee},
		"mov $7,%ebx; call; mov %rbx,%rdi":             {"bb07000000 ffd0 4889df", 7},
		"mov $7,%edi; call":                            {"bf07000000 ffd0", 0},
		"mov $7,%edi; cmp $1,%rdi":                     {"bf07000000 4883ff01", 7},
		"mov $7,%edi; add $1,%rdi":                     {"bf07000000 4883c701", 0},
		"mov $7,%edi; shlx %rcx,%rax,%rdi":             {"bf07000000 c4e2f1f7f8", 0},
		"mov $7,%edi; vzeroupper":                      {"bf07000000 c5f877", 7},
		"push $7; sub $16,%rsp; mov 16(%rsp),%rdi":     {"6a07 4883ec10 488b7c2410", 7},
		"movq $7,8(%rsp); pop %rax; mov (%rsp),%rdi":   {"48c744240807000000 58 488b3c24", 7},
		"mov $7,%edi; je 1f; mov $7,%edi; 1:":          {"bf07000000 7405 bf07000000", 7},
		"mov $7,%edi; je 1f; mov $8,%edi; 1:":          {"bf07000000 7405 bf08000000", 0},
		"je 1f; mov $7,%edi; 1:":                       {"7405 bf07000000", 0},
		"mov $7,%edi; add %rdx,%rcx; jmp *%rcx; case:": {"bf07000000 4801d1 ffe1", 7},
	} {
		if got := callAtMark(t, c.code+call, "").Argument(0); got != c.want {
			t.Errorf("%s: passes %#x, want %#x", assembly, got, c.want)
		}
	}
}

func TestCycles(t *testing.T) {
	for assembly, c := range map[string]struct {
		code, imported string
		want           bool
	}{
		"call; ret":                   {"ffd0 | c3", "", false},
		"1: call; jne 1b":             {"ffd0 | 75fc", "", true},
		"1: call; ret; jmp 1b":        {"ffd0 | c3 ebfb", "", false},
		"1: call; call puts; jmp 1b":  {"ffd0 | e8f90f0000 ebf7", "puts", true},
		"1: call; call abort; jmp 1b": {"ffd0 | e8f90f0000 ebf7", "abort", false},
		"ret; call; jmp *%rcx":        {"c3 ffd0 | ffe1", "", false},
	} {
		if got := callAtMark(t, c.code, c.imported).OnCycle(); got != c.want {
			t.Errorf("%s: on a cycle is %v", assembly, got)
		}
	}
}

func TestTargets(t *testing.T) {
	for code, want := range map[string]Target{
		"e8fb0f0000 |":    {stubStart, "puts"},
		"ff15fa1f0000 |":  {0, "puts"},
		"e800000000 | c3": {functionStart + 5, ""},
		"ffd0 |":          {},
		"e8fb0f | 0000":   {}, // no instruction ends there
		"e9fb0f0000 |":    {}, // a jump
	} {
		if got := callAtMark(t, code, "puts").Target; got != want {
			t.Errorf("%s: calls %+v, want %+v", code, got, want)
		}
	}
}

func TestTailCalls(t *testing.T) {
	m := module{imported: "puts", function: fromHex(t, ""+
		"0f84fa0f0000"+ // je puts
		"4801d1 ffe1"+ // a switch
		"ebf9"+ // a jump within the function
		"ffe0", // jmp *%rax
	)}
	want := []TailCall{{functionStart, Target{stubStart, "puts"}}, {functionStart + 13, Target{}}}
	got, known := m.code().TailCalls(functionStart, uint64(len(m.function)))
	if !known || !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCallThatPassesAFunction(t *testing.T) {
	m := module{function: fromHex(t, "ffd0 4c8d0df7ffffff ffd0")} // call; lea functionStart(%rip),%r9; call
	var passed []uint64
	for call := range m.code().CallsThatMayPass(functionStart) {
		passed = append(passed, call.Argument(5))
	}
	if want := []uint64{0, functionStart}; !slices.Equal(passed, want) {
		t.Errorf("the calls pass %#x, want %#x", passed, want)
	}
}

func TestUnknownArchitectureProvesNothing(t *testing.T) {
	code := New(elf.FileHeader{Machine: elf.EM_S390}, module{function: fromHex(t, "bf07000000 ffd0 ebf7")})
	call := code.CallBefore(functionStart + 7)
	_, known := code.TailCalls(functionStart, 9)
	passing := slices.Collect(code.CallsThatMayPass(functionStart))
	if call != (Call{}) || call.Argument(0) != 0 || call.OnCycle() || known || passing != nil {
		t.Errorf("call %+v, tail calls known %v, calls that pass it %v", call, known, passing)
	}
}

func TestAMD64InstructionSizes(t *testing.T) {
	for assembly, text := range map[string]string{
		"endbr64":                        "f30f1efa",
		"vzeroupper":                     "c5f877",
		"vzeroall":                       "c5fc77",
		"vmovupd %xmm0,0x90(%rsp)":       "c5f911842490000000",
		"vaddsd 0xd3b(%rip),%xmm0,%xmm0": "c5fb58053b0d0000",
		"vextractf128 $1,%ymm0,%xmm1":    "c4e37d19c101",
		"vmovups 0x40(%rax),%zmm0":       "62f17c48104001",
		"tileloadd 8(%rax,%rcx),%tmm0":   "c4e27b4b440808",
		"vfmaddpd (FMA4)":                "c4e3f969c210",
		"vcvtsi2sh %eax,%xmm0,%xmm0":     "62f57e082ac0",
	} {
		code := fromHex(t, text)
		got := amd64{}.decode(fromHex(t, text+"e800000000"), 0)
		if len(got) != 2 || int(got[0].size) != len(code) || got[1].flow != calls {
			t.Errorf("%s has %d bytes, and is followed by a call: %+v", assembly, len(code), got)
		}
		// The end of a function, or of the bytes read of a stub, may cut an instruction anywhere.
		for size := 1; size <= len(code); size++ {
			cut := amd64{}.decode(code[:size:size], 0)
			if end := cut[len(cut)-1].end(); end != uint64(size) {
				t.Errorf("%d bytes of %s were read as %d", size, assembly, end)
			}
		}
	}
}
