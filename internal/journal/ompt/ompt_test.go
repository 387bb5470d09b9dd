package ompt

import "testing"

func TestPlain(t *testing.T) {
	for optype, want := range map[Optype]Optype{
		NoOptype: NoOptype, Alloc: Alloc, TransferRect: TransferRect,
		17: Alloc, 18: ToDevice, 19: FromDevice, 20: Delete, 23: Transfer, 24: Memset, 25: TransferRect,
		16: 16, 26: 26, // of no known version
	} {
		if got := optype.Plain(); got != want {
			t.Errorf("the plain form of %d is %d, want %d", optype, got, want)
		}
	}
}
