package harness

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// LeaveOut skips a test that this machine cannot run, and adds it to the list that make test
// prints at its end. With CI=true it fails the test instead.
func LeaveOut(t testing.TB, reason string) {
	t.Helper()
	reason = strings.Join(strings.Fields(reason), " ")
	if os.Getenv("CI") == "true" {
		t.Fatalf("with CI=true no test may be left out, and this one %s", reason)
	}
	list, err := os.OpenFile(Path("dist/left-out"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = list.Close() }()
	if _, err := fmt.Fprintf(list, "%s: %s\n", t.Name(), reason); err != nil {
		t.Fatal(err)
	}
	t.Skip(reason) //nolint:forbidigo // the one place
}
