package machine

import "testing"

func TestPreviousCall(t *testing.T) {
	for assembly, c := range map[string]struct {
		code string
		want uint64 // where the call of puts ends, in the function
	}{
		"call puts; call; call":                {"e8fb0f0000 ffd0 ffd0 |", 5},
		"call puts; call puts; call":           {"e8fb0f0000 e8f60f0000 ffd0 |", 10},
		"call puts; je 1f; nop; 1: call":       {"e8fb0f0000 7401 90 ffd0 |", 5},
		"je 1f; call puts; 1: call":            {"7405 e8f90f0000 ffd0 |", 0},
		"call puts; je 1f; call puts; 1: call": {"e8fb0f0000 7405 e8f40f0000 ffd0 |", 0},
	} {
		got := callAtMark(t, c.code, "puts").Previous("puts").ReturnAddress
		if got != c.want+functionStart && (got != 0 || c.want != 0) {
			t.Errorf("%s: the previous call returns to %#x", assembly, got)
		}
	}
}
