package emitter

import (
	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/model"
	"omptel/internal/profile"
	"omptel/internal/source"
)

// This file has the rows that only lead elsewhere. Each has a parent as well as its link, since
// older Jaegers show the references of a span only if it has several.

// sendRoot sends the root of a trace other than the overview, and as its first row a way to that.
func (e *Emitter) sendRoot(root *draft) {
	root.name = ofRank(e.process, root.name)
	root.start = max(0, root.start-rowStep)
	root.links = []otel.Link{e.link(e.ids.overview, idProcess, "overview")}
	e.writer.write(root)

	way := note("↑ to the overview", "")
	way.trace, way.parent = root.trace, e.ids.context(root.trace, root.id)
	way.id = root.id | idWayBack
	way.start, way.end = root.start, root.start
	// Jaeger folds all that does not hold a link's target. This one leaves each part of the overview in sight.
	way.links = []otel.Link{e.link(e.ids.overview, partDetail.id(), "overview")}
	e.writer.write(&way)
}

// sendSignpost is for a process of several traces. A search lists the newest ones, and the overview
// is the oldest. So this one, which leads there, begins when the process ends and is sent last.
func (e *Emitter) sendSignpost(p *model.Result) {
	d := note("overview: start here", "this trace only leads to the overview, which has the findings and the totals")
	d.id = idSignpost
	d.trace = e.ids.derive(d.id)
	d.start, d.end = p.End+rowStep, p.End+rowStep
	e.sendRoot(&d)
}

// sendOpening gives the overview a name while the process runs. Jaeger takes that of the earliest span.
func (e *Emitter) sendOpening() {
	d := note(ofRank(e.process, "overview begins"), "the findings and the totals join this trace when the process ends")
	d.id = idOpening
	e.writeUnder(partDetail.id(), &d)
}

// example is a span that has been sent.
type example struct {
	trace           otel.TraceID
	id              uint64
	site            *source.Site
	start, duration int64
}

// examples are the spans to which the findings lead.
type examples struct {
	slowest  map[*source.Site]example
	afterGap map[[2]*source.Site]example // after the longest gap, which is its duration
	first    []example                   // those of the overview
}

func (x *examples) add(s *model.Span, trace otel.TraceID, inOverview bool) {
	if s.Region != nil || !s.Counts() {
		return
	}
	if x.slowest == nil {
		x.slowest, x.afterGap = map[*source.Site]example{}, map[[2]*source.Site]example{}
	}
	this := example{trace, s.ID, s.Site(), s.Start, s.Duration()}
	if inOverview {
		x.first = append(x.first, this)
	}
	if known, ok := x.slowest[this.site]; !ok || this.duration > known.duration {
		x.slowest[this.site] = this
	}
	if s.Gap.After != nil {
		sites := [2]*source.Site{s.Gap.After.Site, this.site}
		this.duration = s.Gap.Time
		if this.duration > x.afterGap[sites].duration {
			x.afterGap[sites] = this
		}
	}
}

// of chooses the slowest span for some advice, and says what that is. The words are "" if none of its spans was sent.
func (x *examples) of(advice *profile.Advice, overviewEnd int64) (best example, words string) {
	if advice.Kind == profile.GapKind {
		for sites, after := range x.afterGap {
			if advice.Concerns(0, sites[0]) && advice.Concerns(1, sites[1]) {
				return after, "→ the span after a long gap"
			}
		}
		return best, ""
	}
	if len(advice.Moments) > 0 && advice.Moments[0].From <= overviewEnd {
		for _, span := range x.first {
			if span.start <= advice.Moments[0].From && span.start >= best.start && advice.Has(span.site) {
				best, words = span, "→ its span when it first went wrong"
			}
		}
	}
	if words != "" {
		return best, words
	}
	for site, span := range x.slowest {
		isSlower := span.duration > best.duration || span.duration == best.duration && span.id < best.id
		if (words == "" || isSlower) && advice.Has(site) {
			best, words = span, "→ one of its spans"
		}
	}
	return best, words
}

// findingRow is a finding that has been sent.
type findingRow struct {
	advice profile.Advice
	id     uint64
	start  int64
}

// sendExamples gives each finding a row that leads to one of its spans, once it is known which were sent.
func (e *Emitter) sendExamples() {
	for _, row := range e.findingRows {
		span, words := e.examples.of(&row.advice, e.overview.end)
		if words == "" {
			continue
		}
		d := note(words, "")
		d.start, d.end = row.start, row.start+span.duration
		d.links = []otel.Link{e.link(span.trace, span.id, "example")}
		d.id = hashedID(idAdvice, row.id, span.id)
		e.writeUnder(row.id, &d)
	}
}
