package journal_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
)

const ms = 1_000_000

// follower writes a growing journal and reads it in turns. Its times are milliseconds.
type follower struct {
	*journaltest.Growing
	t      *testing.T
	file   *journal.File
	reader *journal.Reader
}

func follow(t *testing.T) follower {
	g := journaltest.NewGrowing(t, "pid=1")
	file, err := journal.Open(g.Path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return follower{g, t, file, file.Follow()}
}

// record repeats each time in a field, since fields are stored as differences.
func (f follower) record(thread uint32, times ...int64) {
	for _, time := range times {
		f.Add(fmt.Sprintf("%d thread=%d load bytes=%d", time*ms, thread, time))
	}
}

func (f follower) expect(r *journal.Reader, want ...int64) {
	f.t.Helper()
	var got []int64
	for record := r.Next(); record != nil; record = r.Next() {
		got = append(got, record.Time/ms)
		if record.Type != journal.Load || int64(record.Load().Bytes())*ms != record.Time {
			f.t.Errorf("read %v, which was never written", record)
		}
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("read the records of the times %v, want %v", got, want)
	}
}

func (f follower) until(now int64) *journal.Reader {
	f.reader.ReadUntil(now * ms)
	return f.reader
}

func TestBusyThreadHoldsLaterRecordsBack(t *testing.T) {
	f := follow(t)
	f.record(1, 10, 20, 30)
	f.Busy(2, 20*ms)
	f.expect(f.until(100), 10)
	f.expect(f.file.Records(), 10, 20, 30) // the process may have died while it was busy
	f.record(2, 25)
	f.Busy(2, 0)
	f.expect(f.until(100), 20, 25, 30)
}

func TestIdleThreadHoldsNothingBack(t *testing.T) {
	f := follow(t)
	f.record(1, 1)
	f.Busy(2, 0) // it has a slot and no record
	f.record(3, 50, 200)
	f.expect(f.until(100), 1, 50)
	f.expect(f.until(300), 200)
}

func TestChunkInItsSlotAndAppendedIsReadOnce(t *testing.T) {
	for name, readFirst := range map[string]bool{"unseen": false, "seen in its slot": true} {
		t.Run(name, func(t *testing.T) {
			f, unread := follow(t), []int64{1, 2, 3}
			f.record(1, 1, 2)
			if readFirst {
				f.expect(f.until(10), 1, 2)
				unread = unread[2:]
			}
			f.record(1, 3)
			f.Append(1)
			f.expect(f.until(10), unread...)
			f.expect(f.until(11))
			f.expect(f.file.Records(), 1, 2, 3)
			f.Empty(1)
			f.expect(f.until(12))
			f.record(1, 20)
			f.expect(f.until(30), 20)
		})
	}
}

func TestSlotGrowsBetweenReadings(t *testing.T) {
	f := follow(t)
	f.record(1, 1, 2)
	f.expect(f.until(5), 1, 2)
	f.expect(f.until(6))
	f.record(1, 7, 12)
	f.expect(f.until(10), 7)
	f.record(1, 13)
	f.Append(1)
	f.Empty(1)
	f.record(1, 14)
	f.expect(f.until(20), 12, 13, 14)
	if damage := f.reader.Damage(); damage != nil {
		t.Error(damage)
	}
}

func TestDamagedSlot(t *testing.T) {
	f := follow(t)
	f.record(1, 1)
	f.Append(1)
	f.Empty(1)
	f.record(1, 2)
	f.record(2, 3)
	f.Damage(1)

	afterwards := f.file.Records()
	f.expect(afterwards, 1, 3)
	if damage := afterwards.Damage(); len(damage) != 1 || !strings.Contains(damage[0], "the latest records of a thread") {
		t.Errorf("damage %q", damage)
	}

	// To a live reader it may be a slot that is being refilled, so that one waits.
	f.expect(f.until(10))
	f.record(1, 11)
	f.expect(f.until(20), 1, 2, 3, 11)
	if damage := f.reader.Damage(); damage != nil {
		t.Error(damage)
	}
}
