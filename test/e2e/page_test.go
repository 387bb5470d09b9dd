package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	h "omptel/test/harness"
)

// reportPage is a report in a browser.
type reportPage struct {
	*h.Browser
	t *testing.T
}

// texts is a JavaScript expression for the texts of the elements that a selector matches, with | between.
func texts(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent.trim()).join("|")`, selector)
}

func (p reportPage) is(expression, want string) {
	p.t.Helper()
	if got := p.Eval(expression); got != want {
		p.t.Errorf("%s is %q, not %q", expression, got, want)
	}
}

func (p reportPage) has(selector string, parts ...string) {
	p.t.Helper()
	h.Contains(p.t, p.Eval(texts(selector)), parts...)
}

// choose clicks the first element of a selector that has a text.
func (p reportPage) choose(selector, words string) {
	p.t.Helper()
	p.ClickAt(p.Centre(fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.textContent.includes(%q))`, selector, words)))
}

// faintTexts lists the texts whose contrast with their background is below WCAG's 4.5.
const faintTexts = `(() => {
	const light = (colour) => colour.match(/[\d.]+/g).slice(0, 3).map((v) => v / 255)
		.reduce((sum, v, i) => sum + [.2126, .7152, .0722][i] * (v <= .04045 ? v / 12.92 : ((v + .055) / 1.055) ** 2.4), .05);
	const behind = (e) => ((c) => c === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : c)(getComputedStyle(e).backgroundColor);
	return [...document.body.querySelectorAll("*")]
		.filter((e) => e.checkVisibility() && !e.disabled && [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(behind(e)))) < Math.log(4.5))
		.map((e) => e.textContent).join("|");
})()`

// traceUndisturbed leaves one run in a folder. It tries again if a busy machine has held the program up
// between two regions, since the report then rightly leads with that gap.
func traceUndisturbed(t *testing.T, dir string, status int, command ...string) {
	t.Helper()
	var r h.Result
	for range 5 {
		h.Must(t, dir, "rm", "-rf", "omptel-traces")
		r = h.Run(t, dir, append([]string{h.Omptel, "run"}, command...)...)
		if r.Status != status {
			t.Fatalf("status %d, want %d:\n%s", r.Status, status, r.Stderr)
		}
		if !strings.Contains(r.Stderr, "The device waited") {
			return
		}
	}
	t.Fatalf("each run has a gap among its findings:\n%s", r.Stderr)
}

func TestPageInABrowser(t *testing.T) {
	t.Parallel()
	b, dir := h.NewBrowser(t), t.TempDir()
	source := filepath.Join(dir, "page.c")
	h.Write(t, source, h.Read(t, h.Path("test/e2e/testdata/page.c")))
	program := h.Build(t, source)
	traceUndisturbed(t, dir, 0, "--names", program)
	b.Resize(1400, 1000)
	step := func(name string, do func(p reportPage), flags ...string) {
		t.Run(name, func(t *testing.T) {
			openReport(t, b, dir, flags...)
			do(reportPage{b, t})
		})
	}
	step("finding", findingLeadsOn)
	step("rows", rowsLeadOn)
	step("spans", spansLeadBack)
	step("sorting", sortsByTrueValues)
	step("keyboard", worksByKeyboard)
	step("top", func(p reportPage) {
		p.is(`document.querySelectorAll("#sites tbody tr, #findings li").length`, "2")
		p.has("#sites .hint", "2 more sites; --top 0 shows all.")
	}, "--top", "1")
	step("filter", func(p reportPage) {
		p.has("#alerts", "Filtered by --site damp")
		p.is("data.command", "omptel report omptel-traces --site=damp")
	}, "--site", "damp")
	step("no match", func(p reportPage) {
		p.has("#verdict", "nowhere")
		p.is(texts("#spent, .sheet"), "")
	}, "--site", "nowhere")
	step("contrast", func(p reportPage) {
		p.choose("#sites .select", "smooth")
		for _, scheme := range []string{"dark", "light"} {
			p.ColourScheme(scheme)
			p.is(faintTexts, "")
		}
	}, "--to", "1h")

	stored, _ := filepath.Glob(filepath.Join(dir, "omptel-traces", "*.sites"))
	h.Contains(t, h.Read(t, stored[0]), `"built"`)
	h.Write(t, stored[0], strings.ReplaceAll(h.Read(t, stored[0]), `"built"`, `"other"`))
	step("sites stored without their time", func(p reportPage) {
		p.choose("#sites .select", "smooth")
		p.has("#panel mark", "#pragma omp target")
	})

	later := time.Now().Add(time.Hour)
	if err := os.Chtimes(source, later, later); err != nil {
		t.Fatal(err)
	}
	step("edited source", func(p reportPage) {
		p.choose("#sites .select", "smooth")
		p.has("#panel-source", "newer than the program")
		p.is(texts("#panel pre"), "")
	})

	traceUndisturbed(t, dir, -1, program, "crash")
	b.Phone()
	step("crash on a phone", func(p reportPage) {
		p.has("#alerts", "SIGSEGV")
		p.Tap(p.Centre(`document.querySelector("#findings .select")`))
		p.has("#panel-title", "repeated_alloc")
		p.is(`[document.documentElement, document.getElementById("panel-body")].map((e) => e.scrollWidth)`, "390,390")
	})
}

func findingLeadsOn(p reportPage) {
	p.has("#findings table", "array", "128 KiB")
	p.has("#findings code", "omptel fix --build make")
	p.ClickAt(p.Centre(`[...document.querySelectorAll("#findings li")].find((e) => e.textContent.includes("smooth")).firstElementChild`))
	p.has("#panel-title", "repeated_alloc at smooth page.c:9: 7 times")
	p.is(texts("#panel mark"), "#pragma omp target map(to: a[0:n])|for (int i = 0; i < 8; i++)")
	p.is(`[...document.querySelectorAll("#panel mark")].map((e) => e.dataset.line)`, "9,22")
	p.has("#panel dl", "count8", "total bytes1.0 MiB")
	p.is(texts("#sites .related .select, #variables .related .select"), "smooth page.c:9|a[0:n]")

	p.choose("#panel [data-place]", "main page.c:23")
	p.is(texts("#panel mark"), "smooth(a);")
	p.has("#panel dl", "paths in the table1count8")
	p.is(texts("#callers .related .select"), "smooth page.c:9")
	p.Click("#panel-close")
	p.is(`document.querySelectorAll(".related, [aria-current=true], #panel:not([hidden])").length`, "0")
}

func rowsLeadOn(p reportPage) {
	p.choose("#sites .select", "damp")
	p.is(texts("#panel h3"), "Source|Figures|What to fix|Callers|Gaps|Variables|Arrays")
	p.has("#findings .related", "damp page.c:14")
	p.choose("#panel .select", "b[0:16400]")
	p.is(texts("#panel-title, #variables [aria-current] .select"), "b[0:16400]|b[0:16400]")
	p.Press(kb.Escape)

	p.choose("#gaps tr:has([data-place]) td.number", "7")
	p.has("#panel dl", "count7")
	p.Press(kb.Escape)

	p.Click("#ranges .select")
	p.is(texts("#panel-title"), "<img src=x>")
	p.has("#panel dl", "kernels8")
	p.is("document.images.length", "0")
}

func spansLeadBack(p reportPage) {
	// Each of 8 regions has an alloc, a copy, a kernel and a free.
	for row, spans := range map[string]string{"#variables .select": "24", "#ranges .select": "41"} {
		p.Click(row)
		p.has("#timeline-matches", spans+" spans highlighted")
		p.Press(kb.Escape)
	}
	p.choose("#sites .select", "damp")
	p.has("#timeline-matches", "40 spans highlighted")
	p.Press(kb.Escape)
	p.is(`document.getElementById("timeline-matches").hidden`, "true")

	// The slowest of those regions is still marked in the plot.
	p.Centre(`document.querySelector("canvas")`)
	p.ClickAt(h.Decode[h.Point](p.t, p.Eval(`((span, plot) => JSON.stringify({X: plot.x + span.x + span.width / 2, Y: plot.y + span.y + span.height / 2}))(
		timeline.plot.boxOf(timeline.plot.marked[0]), document.getElementById("timeline-plot").getBoundingClientRect())`)))
	p.is(texts("#panel-title, #panel mark, #sites .related .select"), "damp page.c:14|#pragma omp target map(to: b[0:16400])|damp page.c:14")
}

func sortsByTrueValues(p reportPage) {
	const order = "#sites .select .where"
	p.choose("#sites th button", "total bytes")
	p.is(texts(order), "page.c:9|page.c:14|page.c:27")
	p.Press(kb.Enter)
	p.is(texts(order), "page.c:27|page.c:14|page.c:9")
	p.is(`[document.activeElement.textContent, document.activeElement.parentElement.ariaSort]`, "total bytes,ascending")
	p.choose("#sites th button", "site")
	p.is(texts(order), "page.c:9|page.c:14|page.c:27")
}

func worksByKeyboard(p reportPage) {
	const onFinding = `document.activeElement.matches("#findings .select")`
	for i := 0; i < 20 && p.Eval(onFinding) != "true"; i++ {
		p.Press(kb.Tab)
	}
	p.Press(kb.Enter)
	p.has("#panel-title", "repeated_alloc")
	p.Press(kb.Tab)
	p.is("document.activeElement.textContent", "Show spans")
	p.Press(kb.Escape)
	p.is(`[document.getElementById("panel").hidden, `+onFinding+`]`, "true,true")
	p.is(`document.querySelectorAll("[data-sites]:not(:has(button))").length`, "0")
}

func TestPageOfManyRanks(t *testing.T) {
	t.Parallel()
	const ranks = 20
	b, dir := h.NewBrowser(t), t.TempDir()
	p, program := reportPage{b, t}, h.Build(t, "examples/heat.c")
	for rank := range ranks {
		h.Must(t, dir, append([]string{"env", fmt.Sprint("PMI_RANK=", rank), fmt.Sprint("PMI_SIZE=", ranks)}, h.Traced(program, "3", fmt.Sprint(2*rank+2+rank/19*400))...)...)
	}
	openReport(t, b, dir, "--all")
	slowest, _, _ := strings.Cut(p.Eval(texts("#ranks td:first-child")), "|")
	p.has("#slowest", "The slowest is rank "+slowest+",")
	p.has("#time .hint", "of 20 processes")
	p.has("#devices .unfold", "Show all 20 rows")

	// Each rank's button leads to its timeline, or says how to get one that is not drawn.
	p.is(`document.querySelector("#slowest button").dataset.rank`, slowest)
	p.Click("#ranks .unfold")
	p.Click(`#ranks [data-rank="9"]`)
	p.is(`(({frame, axes}) => axes.find((a) => frame.getBoundingClientRect().top + a.top > 0).name.includes("rank 9,"))(timeline.plot)`, "true")
	p.Click(`#ranks [data-rank="` + slowest + `"]`)
	p.is(`timeline.plot.axes.some((a) => a.name.includes("rank `+slowest+`,")) && document.getElementById("timeline-notice").hidden`, "true")
	undrawn := map[bool]string{false: "19", true: "18"}[slowest == "19"]
	p.Click(`#ranks [data-rank="` + undrawn + `"]`)
	p.has("#timeline-notice", "--rank "+undrawn)
	p.Click("#ranks .unfold")

	p.Click("#sites .select")
	p.Click("#panel-spans")
	p.is(markedIsInSight, "true")
	p.Press(kb.Escape)

	const shown = "#ranks tr:not([hidden]) td:first-child"
	p.choose("#ranks th button", "kernels")
	p.is(texts(shown), "19|18|17|16|15|14|13|12|11|10|9|8")
	p.Click("#ranks .unfold")
	p.choose("#ranks th button", "rank")
	p.is(texts(shown), "0|1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19")
}
