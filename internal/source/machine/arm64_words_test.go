package machine

import (
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// fromWords takes instructions as a disassembler prints them.
func fromWords(t *testing.T, text string) (code []byte) {
	for word := range slices.Chunk(fromHex(t, text), arm64Size) {
		code = binary.LittleEndian.AppendUint32(code, binary.BigEndian.Uint32(word))
	}
	return code
}

// arm64CallAtMark returns the call that ends at the | in a function's code.
func arm64CallAtMark(t *testing.T, text, stub, imported string) Call {
	before, after, _ := strings.Cut(text, "|")
	m := module{function: fromWords(t, before+after), stub: fromWords(t, stub), imported: imported}
	code := New(elf.FileHeader{Machine: elf.EM_AARCH64, Type: elf.ET_DYN}, m)
	return code.CallBefore(functionStart + uint64(len(fromWords(t, before))))
}

func TestARM64ArgumentsAreFollowedBack(t *testing.T) {
	const call = " d63f0100 |" // blr x8
	for assembly, c := range map[string]struct {
		code string
		want uint64
	}{
		"mov w0,#7":                       {"528000e0", 7},
		"adr x0,.+16":                     {"10000080", functionStart + 16},
		"adrp x0,#0x3000; add x0,x0,#8":   {"f0000000 91002000", pointee + 8},
		"adrp x0,#0x2000; ldr x0,[x0,#8]": {"d0000000 f9400400", pointee},
		"ldr x0,#0x2008":                  {"58010040", pointee},
		"mov x20,#7; call; mov x0,x20":    {"d28000f4 d63f0100 aa1403e0", 7},
		"mov x9,#7; call; mov x0,x9":      {"d28000e9 d63f0100 aa0903e0", 0},
		"mov x0,#7; cmp x0,#1":            {"d28000e0 f100041f", 7},
		"mov x0,#7; ccmp x1,#1,#0,eq":     {"d28000e0 fa410820", 7},
		"mov x0,#7; movk x0,#1,lsl 16":    {"d28000e0 f2a00020", 0},
		"mov x0,#7; fmov x0,d1":           {"d28000e0 9e660020", 0},
		"mov x0,#7; fmov d0,x1":           {"d28000e0 9e670020", 7},
		"mov x0,#7; cntd x0":              {"d28000e0 04e0e3e0", 0},
		"mov x0,#7; ld1d z0.d,p0/z,[x0]":  {"d28000e0 a5e0a000", 7},
		"mov x0,#7; ldr d0,[x0],#8":       {"d28000e0 fc408400", 0},
		"mov x0,#7; ldadd x1,x0,[x2]":     {"d28000e0 f8210040", 0},
		"mov x1,#7; stp x2,x1,[sp,#-16]!; sub sp,sp,#32; ldr x0,[sp,#40]": {"d28000e1 a9bf07e2 d10083ff f94017e0", 7},
		"mov x1,#7; str x1,[sp,#8]; str q0,[sp]; ldr x0,[sp,#8]":          {"d28000e1 f90007e1 3d8003e0 f94007e0", 0},
		"mov x1,#7; str x1,[sp,#8]; addvl sp,sp,#-1; ldr x0,[sp,#8]":      {"d28000e1 f90007e1 043f57ff f94007e0", 0},
		"mov x1,#7; str x1,[sp,#8]; add x29,sp,#16; ldur x0,[x29,#-8]":    {"d28000e1 f90007e1 910043fd f85f83a0", 7},
		"mov x0,#7; cbz x1,1f; mov x0,#7; 1:":                             {"d28000e0 b4000041 d28000e0", 7},
		"mov x0,#7; tbz x1,#0,1f; mov x0,#8; 1:":                          {"d28000e0 36000041 d2800100", 0},
		"b.eq 1f; mov x0,#7; 1:":                                          {"54000040 d28000e0", 0},
		"mov x0,#7; 1: add x0,x0,#1; b.ne 1b":                             {"d28000e0 91000400 54ffffe1", 0},
		"mov x0,#7; add x1,x1,x2; br x1":                                  {"d28000e0 8b020021 d61f0020", 7},
	} {
		if got := arm64CallAtMark(t, c.code+call, "", "").Argument(0); got != c.want {
			t.Errorf("%s: passes %#x, want %#x", assembly, got, c.want)
		}
	}
}

func TestARM64Stubs(t *testing.T) {
	const callOfStub = "94000400 |"
	for assembly, c := range map[string]struct {
		stub string
		want Target
	}{
		"adrp x16; ldr x17; add x16; br x17": {"b0000010 f9400211 91000210 d61f0220", Target{stubStart, "puts"}},
		"bti c, and then the same":           {"d503245f b0000010 f9400211 91000210 d61f0220", Target{stubStart, "puts"}},
		"adrp x16; add x16; br x16":          {"d0000010 91002210 d61f0200", Target{Address: pointee + 8}},
		"adrp x0; ldr x0; ret":               {"b0000000 f9400000 d65f03c0", Target{Address: stubStart}},
	} {
		if got := arm64CallAtMark(t, callOfStub, c.stub, "puts").Target; got != c.want {
			t.Errorf("%s: calls %+v, want %+v", assembly, got, c.want)
		}
	}
}

func TestARM64Cycles(t *testing.T) {
	for assembly, c := range map[string]struct {
		code string
		want bool
	}{
		"1: call; cbnz 1b":     {"d63f0100 | b5ffffe1", true},
		"1: call; retaa; b 1b": {"d63f0100 | d65f0bff 17fffffe", false},
		"1: call; brk; b 1b":   {"d63f0100 | d4200020 17fffffe", false},
	} {
		if got := arm64CallAtMark(t, c.code, "", "").OnCycle(); got != c.want {
			t.Errorf("%s: on a cycle is %v", assembly, got)
		}
	}
}

// A write that goes unseen would give a site the line of another. Go's disassembler says what each word writes.
func TestARM64MissesNoWrite(t *testing.T) {
	onlyReadsFirst := regexp.MustCompile(`^(ST[^XL]|STLR|CM[PN]|CCM|TST|[CT]BN?Z|BL?R|RET)`)
	register := regexp.MustCompile(`^[WX](\d+)$`)
	random, writes := rand.New(rand.NewPCG(1, 2)), 0
	for range 300_000 {
		code := binary.LittleEndian.AppendUint32(nil, random.Uint32())
		known, err := arm64asm.Decode(code)
		if err != nil || known.Args[0] == nil || !register.MatchString(known.Args[0].String()) || onlyReadsFirst.MatchString(known.Op.String()) {
			continue
		}
		writes++
		in := arm64{}.decode(code, functionStart)[0]
		place := word(in.opcode).rd()
		if strings.HasPrefix(known.Op.String(), "ST") { // an exclusive store writes its status
			place = word(in.opcode).rm()
		}
		keepsValue := known.Op == arm64asm.MOV && known.Args[0] == known.Args[1] || word(in.opcode).is(0xbfbffc00, 0x91000000)
		if (arm64{}).origin(&in, place) == place && !keepsValue {
			t.Errorf("%08x (%v) seems to leave its register as it is", in.opcode, known)
		}
	}
	if writes < 10_000 {
		t.Errorf("only %d words wrote a register", writes)
	}
}
