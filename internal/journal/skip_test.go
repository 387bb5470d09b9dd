package journal_test

import (
	"bytes"
	"reflect"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
)

// skipping reads a payload as the pipeline does when it folds loops, beside a thread that has one record at
// a time. What SkipLoop passes over must have the times, and what follows it all the fields, of a plain reading.
func skipping(t *testing.T, payload []byte, period int, interruption int64) (skipped int) {
	w := journaltest.New("pid=1")
	w.AddPayload(1, payload)
	w.Add(journaltest.Record{Time: interruption, Thread: 2, Type: journal.Join})
	file, err := journal.FromBytes(w.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	plain, fast := file.Records(), file.Records()
	var since int // records of thread 1 since its last one with a text
	for run := fast.NextRun(); len(run) > 0; run = fast.NextRun() {
		for i := range run {
			if want := plain.Next(); !reflect.DeepEqual(&run[i], want) {
				t.Fatalf("after %d were skipped came %v, and not %v", skipped, &run[i], want)
			}
			if since++; run[i].Text != nil || run[i].Thread != 1 {
				since = 0
			}
		}
		if since < period {
			continue
		}
		fast.SkipLoop(period, func(times []int64) {
			for _, time := range times {
				if want := plain.Next(); want == nil || want.Time != time || want.Thread != 1 {
					t.Fatalf("the time %d was given for %v", time, want)
				}
			}
			skipped += len(times)
		})
	}
	if rest := plain.Next(); rest != nil || !reflect.DeepEqual(plain.Damage(), fast.Damage()) {
		t.Fatalf("%v was not read; the damage is %q, and not %q", rest, fast.Damage(), plain.Damage())
	}
	return skipped
}

// loop has 200 turns of a region's begin and end, 1 ns apart, whose ids rise by 1. Its last begin has a new site.
var loop = bytes.Join([][]byte{
	{7, 0, byte(journal.Target)<<3 | 1, 1, 2}, {5, 0, byte(journal.Target)<<3 | 2}, {5, 1},
	bytes.Repeat([]byte{0x84, 0}, 397), {6, 4, 2},
}, nil)

func TestSkippingALoopChangesNoRecord(t *testing.T) {
	if skipped := skipping(t, loop, 2, 200); skipped < 300 {
		t.Errorf("%d of 400 records were skipped", skipped)
	}
}

func FuzzSkipLoop(f *testing.F) {
	f.Add(loop, uint8(2), uint16(200))
	f.Add(loop[:301], uint8(4), uint16(0))
	f.Add(append([]byte{5, 0, byte(journal.Join) << 3, 5, 1}, bytes.Repeat([]byte{4}, 80)...), uint8(1), uint16(1000))
	f.Fuzz(func(t *testing.T, payload []byte, period uint8, interruption uint16) {
		skipping(t, payload, max(1, int(period)), int64(interruption))
	})
}
