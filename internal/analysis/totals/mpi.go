package totals

import "omptel/internal/model"

// MPIRow is the totals of one caller's calls of an MPI function.
type MPIRow struct {
	Caller        *model.MPICaller
	Count         uint64
	Time, Longest int64
}

// MPI is one process's rows. The zero value is empty.
type MPI struct {
	Rows     []*MPIRow // in the order of their first span
	byCaller []*MPIRow
}

// Add takes the span of a call.
func (m *MPI) Add(s *model.Span) {
	row := model.Entry(&m.byCaller, s.Call.Caller.Index)
	if *row == nil {
		*row = &MPIRow{Caller: s.Call.Caller}
		m.Rows = append(m.Rows, *row)
	}
	(*row).Count += s.Call.Count
	(*row).Time += s.Call.Time
	(*row).Longest = max((*row).Longest, s.Call.Time)
}
