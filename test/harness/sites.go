package harness

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A program says what its source implies in comments, each before the line of code that it is about:
//
//	// SITE target in inner < outer < main: 3 times, nowait, kernels 3, to 3/2400, allocs 3, frees 3
//
// Copies have their number and their bytes. What is zero is left out, and "< *" stands for any callers.
var siteComment = regexp.MustCompile(`^\s*(?://|!) SITE (.*)`)

// Sites lists what a program's comments expect, each after its line's number.
func Sites(source string) (sites []string) {
	var waiting []string
	for i, line := range strings.Split(source, "\n") {
		if match := siteComment.FindStringSubmatch(line); match != nil {
			waiting = append(waiting, match[1])
			continue
		}
		for _, site := range waiting {
			sites = append(sites, fmt.Sprintf("%d: %s", i+1, site))
		}
		waiting = nil
	}
	slices.Sort(sites)
	return sites
}

// work is a row of the report's sites or callers.
type work struct {
	Totals
	Function, Kind       string
	Line, Count, Memsets int
	Nowait               bool
	Stack                []Site
}

func (w work) counts() string {
	text := fmt.Sprintf("%d times", w.Count)
	if w.Nowait {
		text += ", nowait"
	}
	for _, part := range []string{
		fmt.Sprint("kernels ", w.Kernels), fmt.Sprintf("to %d/%d", w.H2D.Count, w.H2D.Bytes),
		fmt.Sprintf("from %d/%d", w.D2H.Count, w.D2H.Bytes), fmt.Sprintf("across %d/%d", w.D2D.Count, w.D2D.Bytes),
		fmt.Sprint("allocs ", w.Allocs), fmt.Sprint("frees ", w.Frees), fmt.Sprint("memsets ", w.Memsets),
	} {
		if !strings.Contains(part, " 0") {
			text += ", " + part
		}
	}
	return text
}

// CheckSites holds a JSON report against a program's SITE comments. A caller's line must name what it calls.
func CheckSites(t testing.TB, source, report string) {
	t.Helper()
	rows := Decode[struct{ Sites, Callers []work }](t, report)
	want, lines := Sites(source), strings.Split(source, "\n")
	var got []string
	for _, site := range rows.Sites {
		place := fmt.Sprintf("%d: %s in %s", site.Line, site.Kind, site.Function)
		if slices.ContainsFunc(want, func(w string) bool { return strings.HasPrefix(w, place+" < *") }) {
			got = append(got, place+" < *: "+site.counts())
			continue
		}
		for _, row := range rows.Callers {
			if row.Line == site.Line && row.Kind == site.Kind && row.Function == site.Function {
				row.Nowait = site.Nowait
				got = append(got, place+callers(row.Stack, lines)+": "+row.counts())
			}
		}
	}
	checkSame(t, want, got)
}

func callers(stack []Site, lines []string) (text string) {
	lastName := regexp.MustCompile(`(\w+)(<.*)?$`)
	for i := 1; i < len(stack); i++ {
		text += " < " + stack[i].Function
		callee, line := lastName.FindStringSubmatch(stack[i-1].Function), stack[i].Line
		if callee == nil || line < 1 || line > len(lines) || !isCall(lines[line-1], callee[1]) {
			text += fmt.Sprintf(" at the wrong line %d", line)
		}
	}
	return text
}

func isCall(line, callee string) bool {
	return strings.Contains(line, callee+"(") || strings.Contains(line, "omp parallel")
}

// CheckKernels is CheckSites for a build without -g, where only kernels have lines, and nothing has callers.
func CheckKernels(t testing.TB, source, report string) {
	t.Helper()
	var want, got []string
	for _, site := range Sites(source) {
		if strings.Contains(site, ": target in ") {
			want = append(want, regexp.MustCompile(` < .*: `).ReplaceAllString(site, ": "))
		}
	}
	for _, site := range Decode[struct{ Sites []work }](t, report).Sites {
		if site.Kind == "target" {
			got = append(got, fmt.Sprintf("%d: target in %s: %s", site.Line, site.Function, site.counts()))
		}
	}
	checkSame(t, want, got)
}

func checkSame(t testing.TB, want, got []string) {
	t.Helper()
	slices.Sort(want)
	slices.Sort(got)
	if slices.Equal(want, got) {
		return
	}
	only := func(these, others []string) string {
		rest := slices.DeleteFunc(slices.Clone(these), func(s string) bool { return slices.Contains(others, s) })
		return strings.Join(rest, "\n")
	}
	t.Errorf("of %d sites, the report lacks:\n%s\nand among its %d has:\n%s",
		len(want), only(want, got), len(got), only(got, want))
}
