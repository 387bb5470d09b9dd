package journal_test

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"omptel/internal/journal"
)

const ringFixture, cellSize = "../../testdata/v3/ring.omptel", 32856

// loadRing returns the fixture, the offset of its first cell, and its events.
func loadRing(t testing.TB) (data []byte, firstCell int, whole map[event]bool) {
	data, err := os.ReadFile(ringFixture)
	events, damage, readErr := read(data)
	if err != nil || readErr != nil || damage != nil {
		t.Fatal(err, readErr, damage)
	}
	whole = map[event]bool{}
	for _, e := range events {
		whole[e] = true
	}
	return data, strings.Index(string(data), "OTsl"), whole
}

func TestRingIsReadInOrderAcrossItsSeam(t *testing.T) {
	data, _, _ := loadRing(t)
	file, _ := journal.FromBytes(data)
	reader, last, early := file.Records(), -file.Dropped, 0
	for r := reader.Next(); r != nil; r = reader.Next() {
		if r.Time < last || r.Type == journal.Gap {
			t.Fatalf("%v follows the time %d", r, last)
		}
		last = r.Time
		if last < 0 && r.Thread != 0 {
			early++
		}
	}
	if early == 0 || last <= 0 {
		t.Errorf("%d records of the context period, and the end at %d", early, last)
	}
}

func TestRingThatIsCutOrDamagedSaysSo(t *testing.T) {
	data, firstCell, whole := loadRing(t)
	for cell := firstCell; cell < len(data); cell += cellSize {
		for _, at := range []int{cell + 4, cell + 100} {
			flipped := slices.Clone(data)
			flipped[at]++
			got, damage, _ := read(flipped)
			checkSubset(t, got, whole, "a flip", at)
			if damage == nil && len(got) < len(whole) {
				t.Errorf("a flip at byte %d lost events silently", at)
			}
			got, damage, _ = read(data[:at])
			checkSubset(t, got, whole, "a cut", at)
			if damage == nil && len(got) < len(whole) {
				t.Errorf("a cut at byte %d lost events silently", at)
			}
		}
	}
	for _, at := range []int{24, 56, 64, 72, 90} { // the header's words, and the facts
		flipped := slices.Clone(data)
		flipped[at]++
		if got, damage, _ := read(flipped); damage == nil || len(got) < len(whole) {
			t.Errorf("a flip at byte %d: %d of %d events, damage %q", at, len(got), len(whole), damage)
		}
	}
}

// The recorder goes round once more, between the reader's look at the cells and its reading of them.
func TestOvertakenReaderDoesNotCallItDamage(t *testing.T) {
	data, firstCell, _ := loadRing(t)
	file, _ := journal.FromBytes(data)
	reader := file.Records()
	for cell := firstCell; cell < len(data); cell += cellSize {
		if string(data[cell:cell+4]) == "OTck" {
			data[cell+100]++
		}
	}
	const unit = 65521
	for _, word := range []int{24, 64, 72} {
		binary.LittleEndian.PutUint64(data[word:], binary.LittleEndian.Uint64(data[word:])+1e6*unit)
	}
	for reader.Next() != nil {
	}
	if damage := reader.Damage(); !reader.Overtaken() || len(damage) != 1 || !strings.Contains(damage[0], "before they could be read") {
		t.Errorf("damage: %q", damage)
	}
}

// omptel clean takes a run's age from this.
func TestRingEndsAfterItsKeptPart(t *testing.T) {
	data, _, _ := loadRing(t)
	file, _ := journal.FromBytes(data)
	start, _ := file.Facts.Number("start")
	if end, closed := file.End(); !closed || end.UnixNano() <= start+file.Dropped {
		t.Errorf("it ended %d ns after its start, of which %d were dropped; closed: %v", end.UnixNano()-start, file.Dropped, closed)
	}
}
