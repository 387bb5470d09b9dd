package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"omptel/internal/analysis/hoist"
	"omptel/internal/model"
	"omptel/internal/source"
)

// Remedy is what to change about some findings of one kind. Package profile/remedy has its words.
type Remedy struct {
	Kind          Kind
	Minor         bool
	MoreVariables bool     // the topics do not list all of them
	Topics        []*Topic // the first few; never none
	MoreTopics    int
	MapperParts   uint64 // of a SlowMapper: how many things the mappers list for each region
}

// Topic is the parts of a remedy's findings that have one cause, and for repeated allocations one nest of loops.
type Topic struct {
	Cause     Cause
	Loop      Loop
	Variables []string
	// With hashes, Repeats of its Copies brought nothing new.
	Repeats, Copies uint64
	Constructs []hoist.Construct

	stacks []string // the identity of each construct's stack
}

// Loop is what repeats a construct. The zero value is an unknown one.
type Loop struct {
	Site *source.Site // the call or the pragma that it holds
	Nest string       // equal for the constructs of one nest of loops
}

// Adviser works out remedies. It remembers the loops that it has found. The zero value is ready.
type Adviser struct{ loops map[reached]Loop }

// reached is a site as one stack reaches it.
type reached struct {
	site  *source.Site
	stack *model.Stack
}

// frames begins with the construct itself, even where the site is a wrapper's caller, because the parts have its names.
func (r reached) frames() []*source.Site {
	if frames := r.stack.Frames(); len(frames) > 0 {
		return frames
	}
	return []*source.Site{r.site}
}

func (a *Adviser) loopOf(r reached) Loop {
	if loop, known := a.loops[r]; known {
		return loop
	}
	frames := r.frames()
	loop := Loop{Site: hoist.Loop(frames)}
	if loop.Site != nil {
		loop.Nest = hoist.Nest(frames, loop.Site)
	}
	if a.loops == nil {
		a.loops = map[reached]Loop{}
	}
	a.loops[r] = loop
	return loop
}

// Loop returns the loop that repeats most of a finding.
func (a *Adviser) Loop(f *Finding, link Link) Loop {
	if len(f.Parts) == 0 || f.Kind != RepeatedAlloc && f.Kind != DuplicateTransfer && f.Kind != RoundTrip {
		return Loop{}
	}
	heaviest := slices.MaxFunc(f.Parts, func(a, b *Part) int {
		return cmp.Compare(a.Cost.Over(link), b.Cost.Over(link))
	})
	return a.loopOf(reached{f.Site, heaviest.Stack})
}

// Remedy takes findings of one kind that one edit is to mend.
func (a *Adviser) Remedy(all ...*Finding) Remedy {
	const mostTopics = 4
	first := all[0]
	topics := a.topics(all)
	r := Remedy{
		Kind: first.Kind, Minor: first.Minor, MoreVariables: first.MoreVariables, MapperParts: first.MapperParts,
		Topics: topics[:min(len(topics), mostTopics)], MoreTopics: max(0, len(topics)-mostTopics),
	}
	return r
}

func (a *Adviser) topics(all []*Finding) (topics []*Topic) {
	for _, f := range all {
		for _, part := range f.Parts {
			var loop Loop
			at := reached{f.Site, part.Stack}
			if f.Kind == RepeatedAlloc && !f.Minor {
				loop = a.loopOf(at)
			}
			i := slices.IndexFunc(topics, func(t *Topic) bool {
				return t.Cause == part.Cause && t.Loop.Nest == loop.Nest
			})
			if i < 0 {
				i = len(topics)
				topics = append(topics, &Topic{Cause: part.Cause, Loop: loop})
			}
			topics[i].add(part, at.frames())
		}
	}
	if len(topics) == 0 {
		return []*Topic{{}}
	}
	return topics
}

func (t *Topic) add(part *Part, frames []*source.Site) {
	t.Repeats += part.Repeats
	t.Copies += part.Copies
	for _, name := range source.Variables(part.Name) {
		if !slices.Contains(t.Variables, name) {
			t.Variables = append(t.Variables, name)
		}
	}
	if t.Cause != Plain {
		return
	}
	var stack strings.Builder
	for _, frame := range frames {
		fmt.Fprint(&stack, frame.Identity())
	}
	i := slices.Index(t.stacks, stack.String())
	if i < 0 {
		i = len(t.stacks)
		t.stacks = append(t.stacks, stack.String())
		t.Constructs = append(t.Constructs, hoist.Construct{Stack: frames})
	}
	if c := &t.Constructs[i]; !slices.Contains(c.Arrays, part.Array) {
		c.Arrays = append(c.Arrays, part.Array)
	}
}
