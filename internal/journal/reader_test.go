package journal_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"omptel/internal/journal"
	"omptel/internal/journal/journaltest"
)

// eachVersion runs a test with each version of the format.
func eachVersion(t *testing.T, test func(t *testing.T, version uint32)) {
	for version := uint32(1); version <= journaltest.NewestLinear; version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) { test(t, version) })
	}
}

type event struct {
	time   int64
	thread uint32
	kind   journal.Type
	fields [journal.MaxFields]uint64
	text   string
}

func read(data []byte) (events []event, damage []string, err error) {
	file, err := journal.FromBytes(data)
	if err != nil {
		return nil, nil, err
	}
	r := file.Records()
	for e := r.Next(); e != nil; e = r.Next() {
		if e.Type != journal.Gap {
			events = append(events, event{e.Time, e.Thread, e.Type, e.Fields, string(e.Text)})
		}
	}
	return events, r.Damage(), nil
}

func load(t testing.TB, version uint32) []byte {
	data, err := os.ReadFile(fmt.Sprintf("../../testdata/v%d/heat.omptel", version))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Types and fields that this version does not know are among those drawn.
func TestMergesThreadsInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		version := rapid.Uint32Range(1, journaltest.NewestLinear).Draw(t, "version")
		w := journaltest.NewOfVersion(version, "pid=1")
		types := rapid.OneOf(rapid.IntRange(1, 4), rapid.IntRange(8, map[uint32]int{1: 31, 2: 254}[version]))
		w.ChunkSize = rapid.IntRange(1, 3000).Draw(t, "chunk")
		var want []event
		var clocks [5]int64
		for range rapid.IntRange(0, 200).Draw(t, "n") {
			e := event{thread: rapid.Uint32Range(0, 4).Draw(t, "thread"), kind: journal.Type(types.Draw(t, "type"))}
			clocks[e.thread] += rapid.Int64Range(0, 1000).Draw(t, "step")
			fields := rapid.SliceOfN(rapid.Uint64(), 20, 20).Draw(t, "fields")
			e.time, e.text = clocks[e.thread], rapid.String().Draw(t, "text")
			copy(e.fields[:], fields)
			w.Add(journaltest.Record{Time: e.time, Thread: e.thread, Type: e.kind, Fields: fields, Text: []byte(e.text)})
			want = append(want, e)
		}
		slices.SortStableFunc(want, func(a, b event) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.thread, b.thread)) })
		got, damage, err := read(w.Bytes())
		if err != nil || damage != nil || !slices.Equal(got, want) {
			t.Fatalf("read %d of %d events; damage %v, error %v", len(got), len(want), damage, err)
		}
	})
}

func checkSubset(t *testing.T, got []event, whole map[event]bool, what string, at int) {
	t.Helper()
	for _, e := range got {
		if !whole[e] {
			t.Fatalf("%s at byte %d gave an event that was never written: %+v", what, at, e)
		}
	}
}

func wholeFixture(t *testing.T, version uint32) (data []byte, whole map[event]bool, count int) {
	data, whole = load(t, version), map[event]bool{}
	events, damage, err := read(data)
	if err != nil || damage != nil {
		t.Fatal(err, damage)
	}
	for _, e := range events {
		whole[e] = true
	}
	return data, whole, len(events)
}

// interesting skips most of the unused zeros in slots.
func interesting(data []byte, at int) bool {
	return at%997 == 0 || slices.ContainsFunc(data[max(0, at-48):at+1], func(b byte) bool { return b != 0 })
}

func TestCutAtAnyByte(t *testing.T) { eachVersion(t, cutAtAnyByte) }

func cutAtAnyByte(t *testing.T, version uint32) {
	data, whole, count := wholeFixture(t, version)
	most := 0
	for at := 56; at < len(data); at++ {
		if !interesting(data, at) {
			continue
		}
		got, damage, err := read(data[:at])
		if err != nil || damage == nil || len(got) < most {
			t.Fatalf("cut at byte %d: %d events after %d, damage %v, error %v", at, len(got), most, damage, err)
		}
		most = len(got)
		checkSubset(t, got, whole, "a cut", at)
	}
	if most != count {
		t.Errorf("a cut behind the last record gave %d of %d events", most, count)
	}
}

func TestDamageIsDetected(t *testing.T) { eachVersion(t, damageIsDetected) }

func damageIsDetected(t *testing.T, version uint32) {
	data, whole, count := wholeFixture(t, version)
	for at := 12; at < len(data); at++ {
		if !interesting(data, at) {
			continue
		}
		data[at] ^= 1 << (at % 8)
		got, damage, err := read(data)
		data[at] ^= 1 << (at % 8)
		if err != nil || len(got) != count && damage == nil || len(got) == 0 {
			t.Fatalf("a flip at byte %d: %d of %d events, damage %v, error %v", at, len(got), count, damage, err)
		}
		checkSubset(t, got, whole, "a flip", at)
	}
}

func TestDamagedChunkCostsOnlyItself(t *testing.T) { eachVersion(t, damagedChunkCostsOnlyItself) }

func damagedChunkCostsOnlyItself(t *testing.T, version uint32) {
	w := journaltest.NewOfVersion(version, "pid=1")
	var fourth int
	for i := range 1000 {
		if i%100 == 0 { // this seals the chunk
			size := len(w.Bytes())
			if i == 300 {
				fourth = size
			}
		}
		w.Add(journaltest.Record{Time: int64(i), Thread: 1, Type: journal.Join, Fields: []uint64{uint64(i%2 + 1)}})
	}
	for name, offset := range map[string]int{"header": 25, "payload": 100} {
		data := slices.Clone(w.Bytes())
		data[fourth+offset]++
		if got, damage, _ := read(data); len(got) != 900 || len(damage) != 1 {
			t.Errorf("damaged %s: %d events, damage %q", name, len(got), damage)
		}
	}
}

func TestUnreadableFiles(t *testing.T) {
	newer := load(t, 1)
	newer[8] = journal.Version + 1
	for want, data := range map[error][]byte{
		journal.ErrEmpty: nil, journal.ErrForeign: []byte("#!/bin/sh\n"), journal.ErrCut: load(t, 1)[:20], journal.ErrTooNew: newer,
	} {
		if _, _, err := read(data); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	w := journaltest.New("pid=1")
	w.Add(journaltest.Record{Time: 5, Type: journal.Module, Fields: []uint64{1, 2}, Text: []byte("id\x00/bin/x")})
	f.Add(w.Bytes())
	f.Add(load(f, 1)[:2000])
	f.Add(load(f, 2)[:2000])
	ring, _, _ := loadRing(f)
	f.Add(ring[:2000])
	f.Add(append(load(f, 2)[:12:12], slices.Repeat([]byte{0xff}, 100)...))
	f.Fuzz(func(t *testing.T, data []byte) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		events, _, _ := read(data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; len(events) > len(data) || used > uint64(8<<20+1000*len(data)) {
			t.Errorf("%d bytes gave %d events and took %d bytes", len(data), len(events), used)
		}
	})
}

// FuzzDecoder gives a payload a true checksum, behind which FuzzReader seldom gets. What decodes
// must survive being written again, by an encoder that shares no code with the decoder.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte{0x83, 1, 0, 9, 7, 2, 2, 12, 0x81, 1, 0, 10, 0x85, 1, 1, 0x84, 1})
	f.Add([]byte{3, 0, 0x74, 1, 2, 3, 'a', 'b', 'c', 1, 1, 0})
	f.Add([]byte{3, 0, 0x21, 0xff, 0x01, 1, 2, 3, 4, 5, 6, 7, 8, 1, 0, 0x2a, 5, 1, 4})
	f.Fuzz(func(t *testing.T, payload []byte) {
		decode := func(w *journaltest.Writer) (records []journal.Record) {
			file, err := journal.FromBytes(w.Bytes())
			if err != nil {
				t.Fatal(err)
			}
			r := file.Records()
			for record := r.Next(); record != nil; record = r.Next() {
				records = append(records, *record)
			}
			return records
		}
		w := journaltest.New("pid=1")
		w.AddPayload(1, payload)
		first, again := decode(w), journaltest.New("pid=1")
		for i, r := range first {
			if i > 0 && r.Time < first[i-1].Time || r.Type == journal.Gap {
				t.Fatalf("record %d is %v", i, &r)
			}
			if r.Type != 0 { // which is no record's, and the encoder's mark for none
				again.Add(journaltest.Record{Time: r.Time, Thread: 1, Type: r.Type, Endpoint: r.Endpoint, Fields: r.Fields[:], Text: r.Text})
			}
		}
		first = slices.DeleteFunc(first, func(r journal.Record) bool { return r.Type == 0 })
		if second := decode(again); !reflect.DeepEqual(first, second) && len(first)+len(second) > 0 {
			t.Fatalf("%v became %v", first, second)
		}
	})
}
