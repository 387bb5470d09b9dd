package journal_test

import (
	"testing"
	"time"

	"omptel/internal/journal"
)

// The times of a ring's records count from its kept part, and its end must not.
func TestEndIsThatOfTheLastRecord(t *testing.T) {
	for _, path := range []string{"../../testdata/v1/heat.omptel", "../../testdata/v2/heat.omptel", ringFixture} {
		file, err := journal.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		last, _ := file.Facts.Number("start")
		start, reader := last+file.Dropped, file.Records()
		for r := reader.Next(); r != nil; r = reader.Next() {
			last = start + r.Time
		}
		if end, closed := file.End(); !closed || !end.Equal(time.Unix(0, last)) {
			t.Errorf("%s ends at %v, %v, and its last record is at %v", path, end, closed, time.Unix(0, last))
		}
		_ = file.Close()
	}
}
