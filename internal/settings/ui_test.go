package settings

import "testing"

func TestUI(t *testing.T) {
	for given, want := range map[string]string{
		"":                               "",
		" localhost:16686/\r":            "http://localhost:16686",
		"HTTPS://me:secret@host/jaeger/": "https://host/jaeger",
		"http://host/search?service=a":   "http://host",
		"http://[::1]:1/ui/trace/4bf9":   "http://[::1]:1/ui",
	} {
		t.Setenv("OMPTEL_UI", given)
		if got, err := UI(""); got != want || err != nil {
			t.Errorf("%q gives %q, %v", given, got, err)
		}
	}
	for _, bad := range []string{"ftp://host", "http://", "two words", "host:port"} {
		if got, err := UI(bad); err == nil {
			t.Errorf("%q gives %q", bad, got)
		}
	}
}
