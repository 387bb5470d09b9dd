package runs

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAgeIsThatOfTheEnd(t *testing.T) {
	const day = 24 * time.Hour
	folder, now := t.TempDir(), time.Now()
	for id, ended := range map[string]time.Duration{"long": 2 * day, "short": 39 * day} {
		record := Record{ID: id, Start: now.Add(-40 * day)}
		exit := ExitRecord{Run: id, Token: rand.Text(), Start: record.Start, End: now.Add(-ended)}
		if record.Save(folder) != nil || exit.Finish(folder) != nil {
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

// The first release took no lock and left no exit file, so nothing shows whether a run without an end goes on.
func TestARunOfTheFirstReleaseWithoutAnEndStays(t *testing.T) {
	folder := t.TempDir()
	if err := (Record{ID: "20260101-120000-" + shortHost() + "-1", Start: time.Now()}).Save(folder); err != nil {
		t.Fatal(err)
	}
	plan, err := PlanClean(folder, Retention{})
	if err != nil || len(plan.Runs) != 0 || plan.Unknown != 1 {
		t.Errorf("%+v, %v", plan, err)
	}
	plan, err = PlanClean(folder, Retention{AssumeEnded: true})
	if err != nil || len(plan.Runs) != 1 {
		t.Errorf("assuming that it has ended: %+v, %v", plan, err)
	}
}

func TestAJournalOfTheFirstReleaseHasEndedOnlyIfItSaysSo(t *testing.T) {
	for path, wantUnknown := range map[string]bool{"detailed": false, "killed": true} {
		found, err := Find(filepath.Join("..", "..", "..", "testdata", "v1", path))
		if err != nil {
			t.Fatal(err)
		}
		run := found.Runs[0]
		run.Journals[0].Host = thisHost()
		l := run.livenessOf(run.Journals[0])
		if l.alive != "" || strings.Contains(l.unknown, "may still be open") != wantUnknown {
			t.Errorf("%s: %+v", path, l)
		}
	}
}
