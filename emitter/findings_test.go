package emitter

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/profile"
)

func TestWhatToFix(t *testing.T) {
	whole, paused := model.Summary{Finalized: true, Closed: true}, model.Summary{Finalized: true, Closed: true, Paused: true}
	for _, c := range []struct {
		summary  model.Summary
		observed model.ObservedEnd
		advice   int
		want     string
	}{
		{summary: whole, want: "no waste worth fixing was found"},
		{summary: whole, advice: 11, want: "what to fix, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, more findings"},
		{summary: paused, want: "what to fix, findings may be missing"},
		{observed: model.ObservedEnd{Signal: syscall.SIGSEGV}, advice: 1, want: "what to fix, ended by SIGSEGV, 0, findings may be missing"},
		{want: "what to fix, has recorded no clean exit, findings may be missing"},
		{observed: model.ObservedEnd{Elsewhere: true}, want: "what to fix, has recorded no clean exit, findings may be missing"},
	} {
		p := model.NewProcess("a.omptel", journal.Facts{})
		p.Observed = c.observed
		var advice []profile.Advice
		for i := range c.advice {
			advice = append(advice, profile.Advice{Kind: fmt.Sprint(i)})
		}
		var out listQueue
		e, result := New(p, Options{}, &out), &model.Result{Process: p, Summary: c.summary}
		e.sendProcess(result)
		e.sendAdvice(result, advice)
		e.writer.flush()
		var names []string
		for _, s := range out.spans[1:] {
			names = append(names, s.Name())
		}
		if got := strings.Join(names, ", "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if how := out.spans[0].Status().Description; (how == "") != c.summary.Closed || how != "" && !slices.Contains(names, how) {
			t.Errorf("with %q, the process says %q", c.want, how)
		}
	}
}
