package settings

import (
	"testing"
	"time"
)

func TestMaxSpans(t *testing.T) {
	for text, want := range map[string]uint64{"0": 0, " 12\n": 12, "2.5 K": 2500, "1.9": 1, ".5m": 5e5, "3g": 3e9, "1t": 1e12} {
		t.Setenv("OMPTEL_MAX_SPANS", text)
		if n, set, err := MaxSpans(); n != want || !set || err != nil {
			t.Errorf("%q gives %d, %v, %v; want %d", text, n, set, err, want)
		}
	}
	for _, text := range []string{"1,0", "-1", "1e3", "1kb", "k", ".", "1.2.3", "9999999t"} {
		t.Setenv("OMPTEL_MAX_SPANS", text)
		if _, set, err := MaxSpans(); set || err == nil || err.Error() != "OMPTEL_MAX_SPANS="+text+" is not a count" {
			t.Errorf("%q gives %v, %v", text, set, err)
		}
	}
	t.Setenv("OMPTEL_MAX_SPANS", " ")
	if _, set, err := MaxSpans(); set || err != nil {
		t.Errorf("an empty value gives %v, %v", set, err)
	}
}

func TestFlushTimeout(t *testing.T) {
	const fallback = 5 * time.Second
	for text, want := range map[string]time.Duration{
		"0": 0, "2": 2 * time.Second, "250 MS": 250 * time.Millisecond, "1.5min": 90 * time.Second, "1h": time.Hour,
		"": fallback, "1h30m": fallback, "-1s": fallback,
	} {
		t.Setenv("OMPTEL_FLUSH_TIMEOUT", text)
		if got := FlushTimeout(); got != want {
			t.Errorf("%q gives %v, not %v", text, got, want)
		}
	}
}
