package emitter

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"strings"

	"go.opentelemetry.io/otel/propagation"
	otel "go.opentelemetry.io/otel/trace"

	"omptel/internal/model"
)

// The kinds of span that omptel makes up, which count apart from the journal's spans.
const (
	idProcess uint64 = (iota + 1) << 56
	idSegment
	idIndex
	idSummary
	idSelection
	idPart
	idAdvice
	idEmptyRanges
	idSignpost
	idOpening

	idWayBack = 1 << 63 // with the id of a trace's root
)

// hashedID numbers a span of one of those kinds by what it depends on.
func hashedID(kind uint64, parts ...any) uint64 {
	sum := fnv.New64a()
	_, _ = fmt.Fprintln(sum, parts...)
	return kind | sum.Sum64()>>8
}

// ids derives every id from the process's identity, so that a second export
// gives the same ones, and no two traces share a span id.
type ids struct {
	seed     [sha256.Size]byte
	overview otel.TraceID
	caller   otel.SpanContext // from TRACEPARENT
	linked   bool             // the overview links to the caller and is not its child
}

func newIDs(p *model.Process) *ids {
	facts := p.Facts
	identity := fmt.Appendf(nil, "%s\x00%d\x00%d%s", p.Host, p.PID, p.Start.UnixNano(), p.View.Key)
	g := &ids{seed: sha256.Sum256(identity)}
	carrier := propagation.MapCarrier{
		"traceparent": strings.TrimSpace(facts.Text("TRACEPARENT")), "tracestate": facts.Text("TRACESTATE"),
	}
	g.caller = otel.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
	// Many ranks would swamp one trace, and a second view would double a process in it.
	g.linked = p.Rank != model.NoRank || p.View.Key != ""
	g.overview = g.derive(idProcess)
	if g.caller.IsValid() && !g.linked {
		g.overview = g.caller.TraceID()
	}
	return g
}

// WayToOverview tells a user the trace id of a process's overview, or given the address of Jaeger's UI, its link.
func WayToOverview(p *model.Process, ui string) string {
	overview := "the overview"
	id := newIDs(p).overview
	if p.Rank != model.NoRank {
		overview = fmt.Sprintf("rank %d's overview", p.Rank)
	}
	if p.View.Name != "" {
		overview += " (" + p.View.Name + ")"
	}
	if ui == "" {
		return fmt.Sprintf("%s is trace %s", overview, id)
	}
	return fmt.Sprintf("open %s/trace/%s for %s", ui, id, overview)
}

func (g *ids) derive(n uint64) otel.TraceID {
	sum := sha256.Sum256(binary.LittleEndian.AppendUint64(g.seed[:], n))
	return otel.TraceID(sum[:16])
}

// trace returns a segment's trace id. Segment 0 is the overview.
func (g *ids) trace(segment int) otel.TraceID {
	if segment == 0 {
		return g.overview
	}
	return g.derive(idSegment | uint64(segment))
}

// span scrambles a number by the SplitMix64 bijection, so two numbers never collide.
func (g *ids) span(n uint64) (id otel.SpanID) {
	n += binary.LittleEndian.Uint64(g.seed[:])
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	binary.BigEndian.PutUint64(id[:], n^n>>31)
	return id
}

func (g *ids) context(traceID otel.TraceID, n uint64) otel.SpanContext {
	config := otel.SpanContextConfig{TraceID: traceID, SpanID: g.span(n), TraceFlags: otel.FlagsSampled}
	if traceID == g.caller.TraceID() {
		config.TraceState = g.caller.TraceState()
	}
	return otel.NewSpanContext(config)
}
