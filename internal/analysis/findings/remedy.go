package findings

import (
	"cmp"
	"maps"
	"slices"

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
	Loop      hoist.Loop
	Variables []string // sorted
	// With hashes, Repeats of its Copies brought nothing new.
	Repeats, Copies uint64

	// A Plain repeated allocation has the arrays that need an update and then the largest, and a count of the others.
	Rows      []*Row
	OtherRows int
	MoreRows  bool // there were too many to count
	// IsObserved says that the rows have all the updates that this run needs.
	IsObserved bool
	Objects    []*hoist.Object // of an InObject

	parts []reachedPart
}

type reachedPart struct {
	*Part
	site      *source.Site
	construct *hoist.Construct // only for a repeated allocation
	object    *hoist.Object
}

// Adviser works out remedies. It remembers the stacks that it has read. The zero value is ready.
type Adviser struct {
	IsObserved bool // all of the run's accesses were

	reader     hoist.Reader
	constructs map[reached]*hoist.Construct
}

// reached is a site as one stack reaches it.
type reached struct {
	site  *source.Site
	stack *model.Stack
}

func (a *Adviser) construct(r reached) *hoist.Construct {
	if a.constructs == nil {
		a.constructs = map[reached]*hoist.Construct{}
	}
	if a.constructs[r] == nil {
		// It begins with the construct itself, even where the site is a wrapper's caller, since the parts have its names.
		frames := r.stack.Frames()
		if len(frames) == 0 {
			frames = []*source.Site{r.site}
		}
		a.constructs[r] = hoist.Read(frames)
	}
	return a.constructs[r]
}

// Loop returns the loop that repeats most of a finding.
func (a *Adviser) Loop(f *Finding, link Link) hoist.Loop {
	if len(f.Parts) == 0 || f.Kind != RepeatedAlloc && f.Kind != DuplicateTransfer && f.Kind != RoundTrip {
		return hoist.Loop{}
	}
	heaviest := slices.MaxFunc(f.Parts, func(a, b *Part) int {
		return cmp.Compare(a.Cost.Over(link), b.Cost.Over(link))
	})
	return a.construct(reached{f.Site, heaviest.Stack}).Loop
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
	for _, t := range r.Topics {
		t.sumUp()
		if r.Kind == RepeatedAlloc && t.Cause == Plain {
			a.addRows(t)
		}
	}
	return r
}

func (a *Adviser) topics(all []*Finding) (topics []*Topic) {
	type topicKey struct {
		cause Cause
		nest  string
	}
	byKey := map[topicKey]*Topic{}
	for _, f := range all {
		for _, part := range f.Parts {
			p, t := reachedPart{Part: part, site: f.Site}, Topic{Cause: part.Cause}
			if f.Kind == RepeatedAlloc && !f.Minor {
				p.construct = a.construct(reached{f.Site, part.Stack})
				t.Loop = p.construct.Loop
			}
			if p.construct != nil && (t.Cause == Unstructured || t.Cause == ByRoutine) {
				p.object = a.reader.Object(p.construct)
			}
			if p.object != nil {
				t.Cause = InObject
			}
			key := topicKey{t.Cause, t.Loop.Nest}
			if byKey[key] == nil {
				byKey[key] = &t
				topics = append(topics, &t)
			}
			byKey[key].parts = append(byKey[key].parts, p)
		}
	}
	if len(topics) == 0 {
		return []*Topic{{}}
	}
	return topics
}

func (t *Topic) sumUp() {
	variables, declarations := map[string]bool{}, map[source.Frame]bool{}
	for _, part := range t.parts {
		t.Repeats += part.Repeats
		t.Copies += part.Copies
		for _, name := range source.Variables(part.Name) {
			variables[name] = true
		}
		if part.object != nil && !declarations[part.object.At.Identity()] {
			declarations[part.object.At.Identity()] = true
			t.Objects = append(t.Objects, part.object)
		}
	}
	t.Variables = slices.Sorted(maps.Keys(variables))
}

func (a *Adviser) addRows(t *Topic) {
	const mostRows = 8
	t.IsObserved = a.IsObserved && t.Loop.Line > 0
	var updated, others []*Row
	for _, row := range a.rows(t) {
		if t.IsObserved {
			row.placeUpdates(t.Loop)
		}
		if row.NeedsUpdate() {
			updated = append(updated, row)
		} else {
			others = append(others, row)
		}
	}
	rows := slices.Concat(updated, others)
	t.Rows, t.OtherRows = rows[:min(len(rows), mostRows)], max(0, len(rows)-mostRows)
}
