package remedy

import (
	"omptel/internal/profile/prose"
	"omptel/internal/source"
)

func loopThatHolds(site *source.Site) prose.Text {
	return prose.Of("the loop that holds ", prose.At(site))
}
