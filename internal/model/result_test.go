package model

import (
	"strings"
	"syscall"
	"testing"

	"omptel/internal/journal"
)

func TestWarnings(t *testing.T) {
	for _, c := range []struct {
		result Result
		want   string
		isLoss bool
	}{
		{Result{Damage: []string{"cut off"}}, "cut off", true},
		{Result{Summary: Summary{StopReason: int(syscall.ENOSPC)}, Status: journal.Status{Lost: 1}}, "(no space left on device), and 1 event was lost", true},
		{Result{Summary: Summary{StopReason: int(syscall.ERANGE)}}, "OMPTEL_MAX_SIZE was reached", true},
		{Result{Status: journal.Status{Late: 2}}, "2 events were lost", true},
		{Result{Status: journal.Status{Unmapped: true}}, "refused shared mappings", true},
		{Result{Summary: Summary{Unmatched: 2}}, "2 end events had no begin", true},
		{Result{Summary: Summary{FinalizedEarly: true}}, "hard pause", false},
		{Result{Summary: Summary{Unjoined: 1}}, "1 device record was too late", false},
		{Result{Summary: Summary{Clamped: 2}}, "2 device records were clamped", false},
		{Result{Summary: Summary{Unknown: 1}}, "only a newer omptel", false},
		{Result{Summary: Summary{Forgotten: 1}}, "forgotten to bound memory", false},
	} {
		got, losses := c.result.Warnings(), c.result.Losses()
		if len(got) != 1 || !strings.Contains(got[0], c.want) || (len(losses) == 1) != c.isLoss {
			t.Errorf("warnings %q and losses %q, want %q", got, losses, c.want)
		}
	}
	good := Result{Summary: Summary{Finalized: true, Closed: true}, Status: journal.Status{Unmapped: true}}
	if !good.Complete() || good.Warnings() != nil {
		t.Errorf("an orderly end: complete %v, warnings %q", good.Complete(), good.Warnings())
	}
}
