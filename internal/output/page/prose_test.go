package page

import (
	"testing"

	"omptel/internal/profile"
	"omptel/internal/profile/prose"
	"omptel/internal/source"
)

func TestAFindingLeadsToItsLoop(t *testing.T) {
	call := &source.Site{Frame: source.Frame{File: "a.c", Line: 9, Function: "main"}}
	loop := prose.Piece{Kind: prose.Line, Words: "a.c:7", Site: call, Line: 7}
	for line, remedy := range map[int]prose.Text{7: prose.Of("Before ", loop), 9: prose.Of("Around ", prose.At(call))} {
		f := newPlaces(nil).finding(profile.Advice{Loop: call, Remedy: remedy})
		if f.Loop.Line != line || f.Remedy[0].Text[1].Place != f.Loop || f.Remedy[0].Text[0].Place != nil {
			t.Errorf("%s leads to %+v, in %+v", remedy, f.Loop, f.Remedy)
		}
	}
}
