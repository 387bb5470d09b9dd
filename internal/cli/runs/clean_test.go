package runs

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAgeIsThatOfTheEnd(t *testing.T) {
	const day = 24 * time.Hour
	folder, now := t.TempDir(), time.Now()
	for id, ended := range map[string]time.Duration{"long": 2 * day, "short": 39 * day} {
		record := Record{ID: id, Start: now.Add(-40 * day)}
		outcome := Outcome{Run: id, Token: rand.Text(), Start: record.Start, End: now.Add(-ended)}
		if record.Save(folder) != nil || outcome.Finish(folder) != nil {
			t.Fatal("cannot save")
		}
	}
	plan, err := PlanClean(folder, Retention{Since: now.Add(-30 * day)})
	if err != nil || len(plan.Runs) != 1 || plan.Runs[0].Run.ID != "short" || plan.Runs[0].Size().Files != 2 {
		t.Errorf("%+v, %v", plan, err)
	}
}

func TestAReusedPIDIsNotAlive(t *testing.T) {
	self, pid := thisCommand().Process, fmt.Sprint(os.Getpid())
	if !isAlive(self) || isAlive(pid+"-1") || !existedAt(pid, time.Now()) || existedAt(pid, time.Now().Add(-24*time.Hour)) {
		t.Error("the start of a process does not count")
	}
}

// The first release took no lock, so only an open file shows its process in another container.
func TestAWriterWithoutALockIsSeen(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	file, err := os.Create(path)
	if err != nil || hasNoWriter(path) {
		t.Fatal("the writer was not seen", err)
	}
	if _ = file.Close(); !hasNoWriter(path) {
		t.Error("a writer was seen")
	}
}
