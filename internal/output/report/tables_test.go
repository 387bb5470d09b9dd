package report

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/model"
	pt "omptel/internal/profile/profiletest"
	"omptel/internal/text"
)

func rows(t *text.Table, _ string) (lines []string) {
	for _, row := range t.Rows {
		lines = append(lines, strings.Join(strings.Fields(strings.Join(row, " ")), " "))
	}
	return lines
}

func TestCallTree(t *testing.T) {
	r := pt.Build(t, model.Filter{}, pt.Layered, pt.Layered)
	pt.Expect(t, []string{
		"main a.c:50 8 222 ns 8 222 ns",
		"· step a.c:31 4 200 ns 4 200 ns",
		"· · layer::forall<X> layer.h:5 (target) 4 200 ns 4 200 ns",
		"· step a.c:30 2 20 ns 2 20 ns",
		"· · layer::forall<X> layer.h:5 (target) 2 20 ns 2 20 ns",
		"· solve a.c:20 (target) 2 2 ns 2 2 ns",
	}, rows(CallerTable(r, 0)))

	// A call keeps the figures of the paths that are not shown.
	table, more := CallerTable(r, 1)
	pt.Expect(t, "main a.c:50 8 222 ns 8 222 ns", rows(table, "")[0])
	pt.Expect(t, []any{3, "2 more paths; --top 0 shows all."}, []any{len(table.Rows), more})
}

func TestGaps(t *testing.T) {
	edges := []string{"(start-up) the first offload 100 ns", "the last offload (exit) 400 ns"}
	const routine = `
		100 data_op begin id=9 optype=2 bytes=8 dest_device=1 src_device=-1 site=16
		110 data_op end id=9 optype=2
	`
	for name, c := range map[string]struct {
		journal string
		want    []string
	}{
		"by the two sites": {pt.Region(100, 110, 2) + pt.Region(200, 210, 4) + pt.Region(220, 230, 2) + pt.Region(300, 500, 4),
			[]string{"setup a.c:10 solve a.c:20 2 160 ns 90 ns", "solve a.c:20 setup a.c:10 1 10 ns 10 ns"}},
		"none while another thread's region is open": {
			"100 thread=2 target begin id=7 kind=1 site=8\n400 thread=2 target end id=7 kind=1" + pt.Region(110, 120, 2) + pt.Region(300, 310, 2) + pt.Region(450, 500, 4),
			[]string{"layer::forall<X> layer.h:5 solve a.c:20 1 50 ns 50 ns"}},
		"none while a nowait region drains": {`
			99 task id=0x4000000000000001 flags=8
			100 target begin id=7 kind=1 site=8 device=1 task=0x4000000000000001
			101 target end id=7 kind=1` + pt.Region(110, 120, 2) + "400 switch prior=0x4000000000000001 status=1" + pt.Region(450, 500, 4),
			[]string{"layer::forall<X> layer.h:5 solve a.c:20 1 50 ns 50 ns"}},
		"it ends when a nowait region is made": {`
			99 task id=0x4000000000000001 flags=8
			100 target begin id=7 kind=1 site=8 task=0x4000000000000001
			110 target end id=7 kind=1
			150 task id=0x4000000000000002 flags=8
			400 target begin id=8 kind=1 site=4 task=0x4000000000000002
			500 target end id=8 kind=1
			`, []string{"layer::forall<X> layer.h:5 solve a.c:20 1 40 ns 40 ns"}},
		"the runtime starts its threads before the first": {pt.Region(100, 110, 2) + `
			399 task id=0x4000000000000002 flags=8
			400 target begin id=8 kind=1 site=4 task=0x4000000000000002
			500 target end id=8 kind=1
			`, []string{"setup a.c:10 solve a.c:20 1 ≤ 289 ns 289 ns"}},
		"none across a pause":               {pt.Region(100, 110, 2) + "120 control command=2\n300 control command=1" + pt.Region(400, 500, 4), nil},
		"a routine's own wait may be in it": {routine + pt.Region(400, 500, 4), []string{"main a.c:60 solve a.c:20 1 ≤ 290 ns 290 ns"}},
	} {
		t.Run(name, func(t *testing.T) {
			pt.Expect(t, append(c.want, edges...), rows(GapTable(pt.Build(t, model.Filter{}, pt.CallSites+c.journal+pt.Exit), 0)))
		})
	}
}

func TestVariables(t *testing.T) {
	r := pt.Build(t, model.Filter{}, pt.CallSites+`
		1 data_op beginend optype=1 bytes=1000 dest=0x1000 src_device=-1 site=2 variable=6
		2 data_op beginend optype=1 bytes=300 dest=0x2000 src_device=-1 site=2 variable=18
		3 data_op beginend optype=2 bytes=100 dest=0x1064 src_device=-1 site=4 variable=18  # a part of u, under a callee's name
		4 data_op beginend optype=3 bytes=300 src=0x2000 dest_device=-1 site=4
		5 data_op beginend optype=4 src=0x1000 dest_device=-1 site=4
		6 data_op beginend optype=1 bytes=20 dest=0x1000 src_device=-1 site=4
		7 data_op beginend optype=2 bytes=20 dest=0x1000 src_device=-1 site=4
		8 data_op beginend optype=2 bytes=8 dest=0x1064 src_device=-1 site=10 variable=20
		9 data_op beginend optype=3 bytes=8 src=0x1064 dest_device=-1 site=12 variable=20
	`)
	pt.Expect(t, []string{
		"v 300 B 300 B 1 setup a.c:10", "u 100 B 1000 B 1 setup a.c:10", "(unnamed) 20 B 1 solve a.c:20", "table 8 B 8 B step a.c:30",
	}, rows(VariableTable(r, 0)))
	pt.Expect(t, 2, len(rows(VariableTable(r, 1)))) // the one that fills the device is always there
}

func TestWorkWithoutTimesMakesBusyTimeABound(t *testing.T) {
	r := pt.Build(t, model.Filter{}, pt.Setup+"170 data_op beginend optype=2 bytes=8 src_device=-1"+pt.Solve(100))
	devices, _ := deviceTable(r, 0)
	pt.Expect(t, []string{"≥ 120 ns", "≤ 50 ns", "≤ 50 ns"}, devices.Rows[0][1:4])
}

func TestHiddenWorkIsNotCalledIdle(t *testing.T) {
	for _, sites := range [][]string{nil, {"a.c:*"}} {
		r := pt.Build(t, model.Filter{Sites: sites}, pt.Setup+pt.Solve(100)+pt.Exit)
		table, _ := deviceTable(r, 0)
		pt.Expect(t, sites == nil, strings.Contains(table.Lines(200)[0], "idle"))
		pt.Expect(t, sites != nil, r.Devices[0].IdleUpperBound)
	}
}

// The device gives no times, so its kernels have only those of their launches.
func TestLaunchTimesHaveValuesToSortBy(t *testing.T) {
	onGPU := "0 device begin device=0 \"sm_90\"\n" + pt.Layered
	var got []string
	for _, sheet := range Sheets(pt.Build(t, model.Filter{}, onGPU), 0) {
		for _, row := range sheet.Rows {
			if len(row.Cells) != len(sheet.Columns) {
				t.Fatalf("a row of %s has %d cells for %q", sheet.Name, len(row.Cells), sheet.Columns)
			}
			for i, title := range sheet.Columns {
				if title == "kernel time" && sheet.Name == "Sites" {
					got = append(got, fmt.Sprint(row.Cells[i].Text, " is ", row.Cells[i].Value))
				}
			}
		}
	}
	pt.Expect(t, []string{"110 ns (launch) is 110", "1 ns (launch) is 1"}, got)
}
