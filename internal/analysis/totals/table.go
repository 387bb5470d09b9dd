package totals

import "omptel/internal/model"

// Row is the totals of one key: its regions with their operations, or its
// operations outside any region.
type Row struct {
	Key *model.Key
	Own Tally // the regions, or those operations
	Work
	Nowait      bool
	First, Last int64
	Slowest     int64
	SlowestID   uint64
}

// Time is that of the regions. For a memory routine it is that of the operations,
// or of their launches where no more is known.
func (r *Row) Time() int64 { return r.Own.Time + r.Own.LaunchTime }

// IsLowerBound reports whether Time leaves out work that outlasted what the runtime reported.
func (r *Row) IsLowerBound() bool { return r.Own.LaunchOnly+r.EndedAtEnqueue > 0 }

// Merge adds another row, such as that of the same key in another process.
// First, Last and SlowestID keep their meaning only within one process.
func (r *Row) Merge(other *Row) {
	r.Own.Add(other.Own)
	r.Add(&other.Work)
	r.Nowait = r.Nowait || other.Nowait
	r.First, r.Last = min(r.First, other.First), max(r.Last, other.Last)
	if other.Slowest > r.Slowest {
		r.Slowest, r.SlowestID = other.Slowest, other.SlowestID
	}
}

// Table is one process's rows. The zero value is empty.
type Table struct {
	Rows  []*Row // in the order of their first span
	byKey []*Row
}

// Add counts a span, and returns its row; nil if it is none that counts.
func (t *Table) Add(s *model.Span) *Row {
	if !s.Counts() {
		return nil
	}
	entry := model.Entry(&t.byKey, s.Key.Index)
	if *entry == nil {
		*entry = &Row{Key: s.Key, First: s.Start}
		t.Rows = append(t.Rows, *entry)
	}
	(*entry).count(s)
	return *entry
}

func (r *Row) count(s *model.Span) {
	r.Count(s)
	if s.Region == nil {
		r.Own.add(s)
		r.Nowait = r.Nowait || s.Has(model.Nowait)
		r.First, r.Last = min(r.First, s.Start), max(r.Last, s.End)
		slowest, id := s.Duration(), s.ID
		if slowest > r.Slowest || slowest == r.Slowest && id < r.SlowestID || r.SlowestID == 0 {
			r.Slowest, r.SlowestID = slowest, id
		}
	}
}
