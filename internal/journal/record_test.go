package journal_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
	"omptel/internal/journal/ompt"
	"omptel/internal/journal/schema"
)

func TestCopiedRecordStaysValid(t *testing.T) {
	w := journaltest.New("pid=1")
	w.ChunkSize = 500
	var want, got []string
	for i := range 300 {
		want = append(want, fmt.Sprintf(`%d thread=1 device begin device=%d "type %d"`, i, i, i))
		w.Add(journaltest.ParseRecord(t, want[i]))
	}
	file, err := journal.FromBytes(w.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	var copies []journal.Record
	reader := file.Records()
	for r := reader.Next(); r != nil; r = reader.Next() {
		copies = append(copies, *r)
	}
	for _, r := range copies {
		got = append(got, r.String())
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTextFormRoundTrips(t *testing.T) {
	for _, layout := range schema.Records {
		for endpoint := ompt.Instant; endpoint <= ompt.BeginEnd; endpoint++ {
			for _, first := range []uint64{0, 1, 1 << 62, math.MaxUint64} {
				want := journal.Record{Time: 12, Thread: 3, Type: journal.Type(layout.Type), Endpoint: endpoint}
				for i := range layout.Fields {
					if endpoint != ompt.End || i < layout.AtEnd {
						want.Fields[i] = first + uint64(i)
					}
				}
				if layout.Text != "" {
					want.Text = []byte("a \"b\" # c=1\x00\xff\n")
				}
				parsed := journaltest.ParseRecord(t, want.String())
				got := journal.Record{Time: parsed.Time, Thread: parsed.Thread, Type: parsed.Type, Endpoint: parsed.Endpoint, Text: parsed.Text}
				copy(got.Fields[:], parsed.Fields)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%v: %s", &want, diff)
				}
			}
		}
	}
}
