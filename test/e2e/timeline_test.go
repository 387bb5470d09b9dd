package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"omptel/internal/journal/journaltest"
	h "omptel/test/harness"
)

// storm lasts 300 ms. Two threads' kernels overlap, 1 MiB is held for 2 µs, and the last kernel never ends.
const storm = `
	source 2 storm.c:10 first
	source 4 storm.c:20 <img>
	source 6 storm.c:25 last
	variable 8 grid[0:n]
	0 device begin device=0 "generic-64bit"
	0 thread=1 range begin id=0x4000000001 step=push "solve"
	1 thread=1 range step=enter within=0x4000000001
	10000000 thread=1 target begin id=1 kind=1 site=2
	20000000 thread=1 submit begin id=2 region=1
	30000000 thread=2 target begin id=3 kind=1 site=4
	40000000 thread=2 submit begin id=4 region=3
	80000000 thread=1 submit end id=2
	90000000 thread=1 target end id=1 kind=1
	100000000 thread=2 submit end id=4
	110000000 thread=2 target end id=3 kind=1
	150000000 thread=1 data_op begin id=5 optype=1 site=2 bytes=1048576 src_device=-1 variable=8
	150001000 thread=1 data_op end id=5 optype=1 dest=0xa000
	150002000 thread=1 data_op begin id=6 optype=4 site=2 src=0xa000 src_device=0
	150003000 thread=1 data_op end id=6 optype=4
	200000000 thread=1 range end id=0x4000000001 step=push
	200000001 thread=1 range step=enter
	250000000 thread=1 target begin id=7 kind=1 site=6
	260000000 thread=1 submit begin id=8 region=7
	300000000 thread=2 device begin device=1 "generic-64bit"`

// plot is a page's timeline in a browser.
type plot struct {
	*h.Browser
	t *testing.T
}

func (p plot) open(page string) {
	p.Open("file://" + page)
	p.WaitForText("Showing ")
	p.Centre("timeline.plot.frame")
	p.Settle()
}

func writePage(t *testing.T, arguments ...string) string {
	page := filepath.Join(t.TempDir(), "report.html")
	h.Must(t, "", append([]string{h.Omptel, "report", "-f", "html", "-o", page}, arguments...)...)
	return page
}

func (p plot) number(expression string) float64 {
	p.t.Helper()
	n, err := strconv.ParseFloat(p.Eval(expression), 64)
	if err != nil {
		p.t.Fatal(expression, ": ", err)
	}
	return n
}

// at is the place of a time in the nth lane of a name.
func (p plot) at(lane string, n int, ms float64) h.Point {
	const corner = "timeline.plot.frame.getBoundingClientRect()"
	return h.Point{
		X: p.number(fmt.Sprintf("%s.x + timeline.plot.xOf(%g)", corner, ms*1e6)),
		Y: p.number(fmt.Sprintf("%s.y + timeline.plot.lanes.filter((l) => l.track.name == %q)[%d].top + 10", corner, lane, n)),
	}
}

func (p plot) text(id string) string {
	return strings.Join(strings.Fields(p.Eval(fmt.Sprintf(`((e) => e.checkVisibility() ? e.innerText : "")(document.getElementById(%q))`, id))), " ")
}

func (p plot) wantTip(parts ...string) {
	p.t.Helper()
	h.Contains(p.t, p.text("tip"), parts...)
	p.want(`((r, w) => r.left >= 0 && r.top >= 0 && r.right <= w.clientWidth && r.bottom <= w.clientHeight)(tip.getBoundingClientRect(), document.documentElement)`)
}

func (p plot) want(condition string) {
	p.t.Helper()
	if p.Eval(condition) != "true" {
		p.t.Errorf("not true: %s", condition)
	}
}

// view returns the start and the length of what is shown, in milliseconds.
func (p plot) view() (from, length float64) {
	return p.number("timeline.plot.view.from") / 1e6, p.number("timeline.plot.viewLength()") / 1e6
}

// wantChange holds an action to its effect: a move by a share of the view, or a zoom by a factor.
func (p plot) wantChange(what string, move, zoom float64, action func()) {
	p.t.Helper()
	from, length := p.view()
	action()
	newFrom, newLength := p.view()
	if moved, zoomed := (newFrom-from)/length, newLength/length; math.Abs(zoomed-zoom) > 0.02 || zoom == 1 && math.Abs(moved-move) > 0.01 {
		p.t.Errorf("%s moved the view by %.3f and zoomed it by %.3f, not by %.3f and %.3f", what, moved, zoomed, move, zoom)
	}
}

func (p plot) wantReadableAxis() {
	p.t.Helper()
	p.want(`(({ticks, left, width}) => ticks.length > 0 && ticks.every((t, i) => t.x >= 0 && t.x + t.width <= left + width + 0.01 &&
		(i == 0 || t.text != ticks[i-1].text && t.x > ticks[i-1].x + ticks[i-1].width)))(timeline.plot)`)
}

func TestTimeline(t *testing.T) {
	t.Parallel()
	browser, page := h.NewBrowser(t), writePage(t, journaltest.SaveText(t, storm))
	for _, part := range []struct {
		name string
		test func(plot)
	}{{"tooltips", timelineTooltips}, {"wheel", timelineWheel}, {"keys", timelineKeys}, {"highlight", timelineHighlight}, {"leads", timelineLeads}, {"touch", timelineTouch}} {
		t.Run(part.name, func(t *testing.T) {
			p := plot{browser, t}
			p.Resize(1200, 500)
			if part.name == "touch" {
				p.Phone()
			}
			p.open(page)
			part.test(p)
		})
	}
}

func timelineTooltips(p plot) {
	p.Hover(p.at("device 0 kernels", 0, 50))
	p.wantTip("kernel first Start 20.000000 ms Duration 60 ms Device 0 Thread 1001 Site first storm.c:10 Range solve")
	p.Hover(p.at("device 0 kernels", 1, 50))
	p.wantTip("kernel <img> Start 40.000000 ms Duration 60 ms Device 0 Thread 1002")
	p.want("document.images.length == 0")
	p.Hover(p.at("thread 1001 operations", 0, 149.7))
	p.wantTip("alloc", "Variable grid[0:n] Bytes 1 MiB (1,048,576)")
	p.Hover(p.at("device 0 memory", 0, 150.3))
	p.wantTip("1 MiB in use, the highest peak At 150.001000 ms For 2 µs")
	p.Hover(p.at("device 0 memory", 0, 200))
	p.wantTip("0 B in use")
	p.Hover(p.at("thread 1001 ranges", 0, 180))
	p.wantTip("solve Start 0 ns Duration 200 ms")
	p.Hover(p.at("device 0 kernels", 0, 299))
	p.wantTip("kernel last (unfinished)", "at least 40 ms")
	h.Contains(p.t, p.text("timeline-legend"), "range", "unfinished")
	p.wantReadableAxis()
	p.want(`timeline.plot.ticks.at(-1).text == "300 ms"`)
	p.Screenshot("timeline.png")
}

func timelineWheel(p plot) {
	middle, width := p.at("device 0 kernels", 0, 150), p.number("timeline.plot.width")
	p.wantChange("Ctrl and the wheel", 0, math.Exp(-0.5), func() { p.Wheel(middle, 0, -100, input.ModifierCtrl) })
	p.wantChange("a swipe", 50/width, 1, func() { p.Wheel(middle, 50, 5, 0) })
	p.wantChange("dragging", -80/width, 1, func() { p.Drag(middle, h.Point{X: middle.X + 80, Y: middle.Y}) })
	before := p.number("scrollY")
	p.wantChange("the wheel", 0, 1, func() { p.Wheel(middle, 0, 60, 0) })
	h.Eventually(p.t, "the page to scroll", func() bool { return p.number("scrollY") > before })
}

func timelineKeys(p plot) {
	p.Eval("timeline.plot.canvas.focus()")
	p.wantChange("+", 0, 0.25, func() { p.Press("++") })
	p.wantChange("the right arrow", p.number("timeline.plot.canvas.clientWidth / 8 / timeline.plot.width"), 1, func() { p.Press(kb.ArrowRight) })
	p.Press(strings.Repeat("+", 30))
	p.wantReadableAxis()
	p.Press("0" + kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	h.Contains(p.t, p.text("timeline-spoken"), "thread 1001 operations: kernel first. Start 20.000000 ms. Duration 60 ms")
	p.Press(kb.ArrowRight, input.ModifierShift)
	p.wantTip("alloc", "Duration 1 µs")
	p.Eval(`document.addEventListener("spanselect", (e) => (window.selected = e.detail))`)
	p.Press(kb.Enter)
	p.want(`selected.site.length > 0 && selected.variable == "grid[0:n]" && selected.range == "solve"`)
}

func timelineHighlight(p plot) {
	// colour is that of the first kernel, at a place without text.
	const colour = `(({pen, canvas, lanes}) => pen.getImageData(timeline.plot.xOf(75e6),
		lanes.find((l) => l.track.name == "device 0 kernels").top + 4 - canvas.offsetTop, 1, 1).data)(timeline.plot)`
	plain := p.Eval(colour)
	p.ClickAt(p.at("device 0 kernels", 1, 50))
	h.Contains(p.t, p.text("timeline-matches"), "2 spans highlighted")
	if p.Eval(colour) == plain {
		p.t.Error("another site's kernel is not dimmed")
	}
	p.Eval("timeline.highlight(null)")
	p.Settle()
	if p.Eval(colour) != plain || p.text("timeline-matches") != "" {
		p.t.Error("the highlight stays")
	}

	p.Eval(`document.querySelector("#variables .select").click()`)
	p.Settle()
	if from, length := p.view(); from > 150 || from+length < 150.001 || length > 0.01 {
		p.t.Errorf("the view is %g ms from %g ms", length, from)
	}
	for _, want := range []string{"free", "alloc"} {
		p.Click("#timeline-next")
		h.Contains(p.t, p.text("timeline-spoken"), "operations: "+want)
	}
	p.Eval(`timeline.highlight({range: "solve"})`)
	h.Contains(p.t, p.text("timeline-matches"), "5 spans highlighted")
}

// markedIsInSight is true if the timeline's current span is in the window and above the panel.
const markedIsInSight = `(({frame, marked: [{lane}]}) => ((top) => top >= 0 && top + lane.height <= panel.root.offsetTop)(
	frame.getBoundingClientRect().top + lane.top))(timeline.plot)`

func timelineLeads(p plot) {
	h.Contains(p.t, p.text("spent"), "times are summed")
	p.Click("#shares .offloaded .select")
	p.want(markedIsInSight)

	p.ClickAt(p.Centre(`[...document.querySelectorAll("#alerts p")].find((e) => e.textContent.startsWith("In flight: kernel")).firstElementChild`))
	h.Contains(p.t, p.text("timeline-spoken"), "kernel last (unfinished)")
	p.want(markedIsInSight)

	// The longest gap is from the free to the last region.
	p.Click("#gaps .select")
	p.Click("#panel-spans")
	p.want("timeline.plot.shaded.from == 150003000 && timeline.plot.shaded.to == 250e6")
	p.want(shadeIsInView + " && " + markedIsInSight)
	p.Press(kb.Escape)

	// The first click of two opens the panel where the second one lands.
	p.Eval(`timeline.plot.show(0, Infinity), scrollBy(0, timeline.plot.frame.getBoundingClientRect().top +
		timeline.plot.lanes.find((l) => l.track.name == "device 0 kernels").top - 450)`)
	p.Settle()
	p.DoubleClickAt(p.at("device 0 kernels", 0, 50))
	p.want("timeline.plot.viewLength() == 75e6 && " + markedIsInSight)
}

func timelineTouch(p plot) {
	p.want("timeline.plot.width > 340 && document.documentElement.scrollWidth <= 390")
	p.wantReadableAxis()
	at := p.at("device 0 kernels", 0, 150)
	fingers := func(offsets ...float64) (points []h.Point) {
		for _, offset := range offsets {
			points = append(points, h.Point{X: at.X + offset, Y: at.Y})
		}
		return points
	}
	p.wantChange("a pinch", 0, 0.5, func() { p.Touch(fingers(-40, 40), fingers(-60, 60), fingers(-80, 80)) })
	p.wantChange("a finger", 50/p.number("timeline.plot.width"), 1, func() { p.Touch(fingers(0), fingers(-25), fingers(-50)) })
	p.Eval(`document.getElementById("zoom-all").click()`)
	p.Tap(p.at("device 0 kernels", 0, 280))
	p.wantTip("kernel last (unfinished)", "storm.c:25")
	p.want("tip.getBoundingClientRect().bottom <= panel.root.offsetTop && " + markedIsInSight)
	p.Screenshot("timeline-phone.png")
}

// The loop has 1,200,000 spans. Its page has merged boxes, and their command leads to single spans.
func TestTimelineBeyondAMillionSpans(t *testing.T) {
	t.Parallel()
	p, dir := plot{h.NewBrowser(t), t}, t.TempDir()
	h.Must(t, dir, h.Traced(h.Build(t, "test/bench/testdata/work.c"), "loop", "200000")...)
	p.open(writePage(t, filepath.Join(dir, "omptel-traces")))
	const kernels = `timeline.plot.lanes.find((l) => l.track.name == "device 0 kernels")`
	p.want(fmt.Sprintf(`((l) => l.rows.reduce((n, row) => n + l.process.count[row], 0))(%s) >= 200000`, kernels))

	p.Click("#sites .select")
	h.Contains(t, p.text("timeline-matches"), "1,200,006 spans highlighted") // with the region that warms up
	p.Press(kb.Escape)
	p.Centre("timeline.plot.frame")
	p.Settle()

	box := p.number(fmt.Sprintf(`((l) => l.rows.findLastIndex((row) => l.process.count[row] > 2))(%s)`, kernels))
	from, to := p.number(fmt.Sprintf("%s.times[%g]", kernels, box)), p.number(fmt.Sprintf("%s.endOf(%g)", kernels, box))
	count := p.Eval(fmt.Sprintf("((l) => l.process.count[l.rows[%g]])(%s)", box, kernels))
	p.Eval(fmt.Sprintf("timeline.plot.show(%g, %g)", from, to-from))
	p.Hover(p.at("device 0 kernels", 0, (from+to)/2e6))
	p.wantTip("merged spans", "kernel loop")

	command := strings.Fields(p.Eval(`document.querySelector("#timeline-detail code").textContent`))
	h.Must(t, dir, append([]string{h.Omptel}, command[1:]...)...)
	p.open(filepath.Join(dir, "detail.html"))
	p.want(fmt.Sprintf("%s.times.filter((t) => t >= %g && t <= %g).length == %s", kernels, from, to, count))
	if detail := p.text("timeline-detail"); detail != "" {
		t.Errorf("the page of the detail says %q", detail)
	}
}
