package model

// Launch is the host's part in an operation that the device timed.
type Launch struct {
	Start, End   int64
	GrantedTeams uint32
}

func (a *Attributes) deviceTimed(s *Span) {
	a.Text("omp.timing", "device")
	a.Positive("omp.enqueue_ns", uint64(s.Launch.End-s.Launch.Start))
	a.Number("omp.queue_delay_ns", max(0, s.Start-s.Launch.End))
	a.Positive("omp.teams.granted", uint64(s.Launch.GrantedTeams))
	a.Flag("omp.timing.clamped", s.Has(Clamped))
	a.Flag("omp.timing.estimated", s.Has(Estimated))
}
