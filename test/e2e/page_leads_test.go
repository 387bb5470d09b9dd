package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	h "omptel/test/harness"
)

// marked is an expression for the label of the timeline's current span.
const marked = `(({lane, index}) => lane.process.labelOf(lane.rows[index]))(timeline.plot.marked[0])`

const shadeIsInView = `(({view, shaded}) => view.from < shaded.from && view.to > shaded.to)(timeline.plot)`

// chooseRow clicks the row of a table that has all the texts.
func (p reportPage) chooseRow(table string, parts ...string) {
	p.t.Helper()
	p.Press(kb.Escape)
	p.ClickAt(p.Centre(fmt.Sprintf(`[...document.querySelectorAll("#%s tbody tr")].find((e) => %q.split("|").every((w) => e.textContent.includes(w))).querySelector(".select")`,
		table, strings.Join(parts, "|"))))
}

func TestSelectionsLeadToTheirOwnSpans(t *testing.T) {
	t.Parallel()
	b, dir := h.NewBrowser(t), t.TempDir()
	p, program := reportPage{b, t}, h.Build(t, "test/e2e/testdata/leads.c")
	h.Must(t, dir, h.Omptel, "run", "-q", program)
	b.Resize(1280, 800)
	openReport(t, b, dir)

	// Each call makes a region with a kernel. The other caller's are slower.
	p.chooseRow("callers", "leads.c:9", "leads.c:19")
	p.has("#timeline-matches", "10 spans highlighted")
	p.is(marked+`.callers.split(" ").map((id) => data.source.places[id].where)`, "leads.c:19")
	p.Press(kb.Escape)
	p.choose("#callers [data-place]", "leads.c:17")
	p.has("#timeline-matches", "18 spans highlighted") // and an update with its copy, and a nowait region

	// An alloc, a copy and a free, and the five copies of v.
	for _, table := range []string{"variables", "arrays"} {
		p.chooseRow(table, "small", "512 KiB")
		p.has("#timeline-matches", "8 spans highlighted")
	}
	p.chooseRow("sites", "exit_data")
	p.has("#timeline-matches", "3 spans highlighted")
	p.is(marked+`.name.startsWith("exit data")`, "true")

	p.has("#devices tbody", "big[0:4 * N] (80%)")
	p.is(`((lane) => timelineText.describe({lane, index: lane.peak}, false).facts.find(([name]) => name === "Largest part")[1])(
		timeline.plot.lanes.find((lane) => lane.track.memory))`, "big[0:4 * N] at leads.c:15, 2.0 MiB")

	// The finding shades the gap that its row gives as the longest, though that ends before its nowait region begins.
	const longest = `[...document.querySelector("#gaps tbody tr").cells][4].dataset.value`
	for _, flags := range [][]string{nil, {"--site", "leads.c:9"}} {
		openReport(t, b, dir, flags...)
		p.ClickAt(p.Centre(`[...document.querySelectorAll("#findings li")].find((e) => e.textContent.includes("waited for the host")).firstElementChild`))
		p.is(shadeIsInView, "true")
		p.is(`(({from, to}) => to - from > 149e6 && to - from == `+longest+`)(timeline.plot.shaded)`, "true")
	}

	// The focus is in the panel.
	before := p.Eval("scrollY")
	p.Press(strings.Repeat(kb.ArrowDown, 5) + kb.PageDown)
	p.Await(`new Promise((done) => setTimeout(done, 300))`) // keys scroll smoothly
	p.is("scrollY", before)
	first := p.Eval("timeline.plot.marked[0].index + timeline.plot.marked[0].lane.track.name")
	p.Press("N")
	if p.Eval("timeline.plot.marked[0].index + timeline.plot.marked[0].lane.track.name") == first {
		t.Error("N does not step")
	}

	h.Must(t, dir, h.Omptel, "run", "-q", "--accesses", program, "wrongly")
	openReport(t, b, dir)
	p.Click("#findings .select")
	p.has("#panel-title", "unset_device_data")
	p.has("#panel mark", "small[2] = small[0];")
	p.has("#timeline-notice", "when it first went wrong")
	p.is(shadeIsInView+` && `+marked+`.where`, "main leads.c:26")
}

func TestThePageOfAJobWithMPI(t *testing.T) {
	b, dir := h.NewBrowser(t), t.TempDir()
	p := reportPage{b, t}
	runWithMPI(t, dir, h.MPIRun("2", h.Build(t, mpiCalls, h.MPIFlags(t)...), "recv", "10")...)
	b.Resize(1280, 500)
	openReport(t, b, dir)
	p.has("#shares", "waiting for a slower rank")
	p.chooseRow("mpi", "MPI_Recv", "rank 1")
	p.has("#timeline-matches", "20 spans highlighted")
	p.has("#panel mark", "// recv")
	p.is(marked+`.class`, "mpi")

	// Deep in a tall timeline, the controls and an axis stay in sight.
	p.Press(kb.Escape)
	p.Eval(`scrollBy(0, timeline.plot.frame.getBoundingClientRect().top + 120)`)
	p.Settle()
	p.is(`document.getElementById("zoom-in").getBoundingClientRect().top >= 0`, "true")
	p.is(`(({pen, ticks, freeFrom, canvas}) => ((row) => new Set(row).size > 8)(
		pen.getImageData(ticks[1].x, freeFrom - canvas.getBoundingClientRect().top + 9, ticks[1].width, 1).data))(timeline.plot)`, "true")
}
