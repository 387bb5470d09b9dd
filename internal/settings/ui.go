package settings

import (
	"fmt"
	"net/url"
	"strings"
)

// UI returns the address of Jaeger's UI, from the flag --ui or else OMPTEL_UI, or "" if neither is set.
// It takes what a browser's address bar would take or show, and drops any password.
func UI(flag string) (string, error) {
	name, text := "--ui", strings.TrimSpace(flag)
	if text == "" {
		name, text = "OMPTEL_UI", variable("OMPTEL_UI")
	}
	if text == "" {
		return "", nil
	}
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("%s is not a web address such as http://localhost:16686", name)
	}
	base, _, _ := strings.Cut(strings.TrimRight(u.EscapedPath(), "/"), "/trace/")
	return u.Scheme + "://" + u.Host + strings.TrimSuffix(base, "/search"), nil
}
