package source

import (
	"math/rand/v2"
	"testing"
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

func TestCommonInstructionsDecodeAsAllDo(t *testing.T) {
	random, common := rand.NewChaCha8([32]byte{}), 0
	code := make([]byte, 16)
	for rex := 0x3f; rex <= 0x4f; rex++ { // the first stands for none
		for opcodeAndModRM := range 1 << 16 {
			_, _ = random.Read(code)
			code[0], code[1], code[2] = byte(rex), byte(opcodeAndModRM>>8), byte(opcodeAndModRM)
			in := code
			if rex == 0x3f {
				in = code[1:]
			}
			if got, ok := decodeCommon(in, 0x1000); ok {
				if common++; got != decodeAny(in, 0x1000) {
					t.Fatalf("% x is %+v, not %+v", in, decodeAny(in, 0x1000), got)
				}
			}
		}
	}
	if common == 0 {
		t.Error("no instruction took the fast path")
	}
}
