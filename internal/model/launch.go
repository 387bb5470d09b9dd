package model

// Launch is the host's part in an operation that the device timed.
type Launch struct {
	Start, End int64
	// These are 0 where the device does not say.
	GrantedTeams, GrantedThreads, Stream uint32
}

func (a *Attributes) deviceTimed(s *Span) {
	a.Text("omp.timing", "device")
	a.Positive("omp.enqueue_ns", uint64(s.Launch.End-s.Launch.Start))
	a.Number("omp.queue_delay_ns", max(0, s.Start-s.Launch.End))
	a.Positive("omp.teams.granted", uint64(s.Launch.GrantedTeams))
	a.Positive("omp.threads.granted", uint64(s.Launch.GrantedThreads))
	a.Positive("omp.stream", uint64(s.Launch.Stream))
	a.Flag("omp.timing.clamped", s.Has(Clamped))
	a.Flag("omp.timing.estimated", s.Has(Estimated))
}
