package baseline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"omptel/internal/pipeline/pipelinetest"
)

const header = `
	fact "executable=/bin/heat"
	source 2 a.c:10 f
	source 4 a.c:20 g
	0 device begin device=0 "generic-64bit"
`

const exit = `
	900 state state=1
	900 state state=3`

// target is a region of 50 ns that maps bytes at a host address to the device,
// and runs a kernel. With 0 bytes the data is there already.
func target(start, thread int, fields string, host, bytes int) string {
	records := []string{"target begin id=1 kind=1 site=2 task=1 " + fields, "submit beginend id=2 region=1"}
	if bytes > 0 {
		records = []string{
			records[0],
			fmt.Sprintf("data_op begin id=3 optype=1 region=1 src_device=-1 src=%d bytes=%d", host, bytes),
			"data_op end id=3 optype=1 dest=0xd000",
			fmt.Sprintf("data_op beginend optype=2 region=1 src_device=-1 bytes=%d", bytes),
			records[1],
			"data_op beginend optype=4 region=1 src=0xd000",
		}
	}
	var out strings.Builder
	for _, record := range records {
		fmt.Fprintf(&out, "\n%d thread=%d %s", start, thread, record)
	}
	return fmt.Sprintf("%s\n%d thread=%d target end id=1 kind=1\n", &out, start+50, thread)
}

func analyse(t *testing.T, journals ...string) (processes []*Analysis) {
	t.Helper()
	for _, journal := range journals {
		a := new(Analysis)
		if err := a.Finish(pipelinetest.Read(t, header+journal+exit, a.Add)); err != nil {
			t.Fatal(err)
		}
		processes = append(processes, a)
	}
	return processes
}

func expect(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(Site{}, "Seen", "SeenSizes", "MayHideSharing"), cmpopts.IgnoreUnexported(Baseline{})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestProcessesAddUpInAnyOrder(t *testing.T) {
	first, second := target(100, 1, "site=4", 0xa, 0)+target(200, 1, "", 0xa, 100), target(100, 1, "", 0xa, 300)
	for _, journals := range [][]string{{first, second}, {second, first}} {
		b := Build([][]*Analysis{analyse(t, journals...)}, Options{})
		expect(t, []*Site{
			{File: "a.c", Function: "f", Line: 10, Kind: "target", Count: 2,
				Work: Counts{Kernels: 2, Allocs: 2, AllocBytes: 400, H2DCopies: 2, H2DBytes: 400, PeakBytes: 300}},
			{File: "a.c", Function: "g", Line: 20, Kind: "target", Count: 1, Work: Counts{Kernels: 1}},
		}, b.Sites)
		expect(t, map[string]uint64{"heat": 300}, b.Peaks)
		expect(t, 2, b.Processes)
		expect(t, []int64(nil), b.Times)
	}
}

func TestRepetitions(t *testing.T) {
	same := target(100, 1, "site=4", 0xb, 8)
	b := Build([][]*Analysis{analyse(t, same+target(200, 1, "", 0xa, 100)), analyse(t, same+target(200, 1, "", 0xa, 300))}, Options{Timings: true})
	expect(t, []*Site{
		{File: "a.c", Function: "f", Line: 10, Kind: "target", Count: 1, Times: []int64{50, 50}, Scheduled: true, Work: Counts{Kernels: 1}},
		{File: "a.c", Function: "g", Line: 20, Kind: "target", Count: 1, Times: []int64{50, 50},
			Work: Counts{Kernels: 1, Allocs: 1, AllocBytes: 8, H2DCopies: 1, H2DBytes: 8}},
	}, b.Sites)
	expect(t, uint64(300), b.Sites[0].Seen[H2DBytes])
	expect(t, []uint64{100, 300}, b.Sites[0].SeenSizes[H2DBytes])
	expect(t, []int64{900, 900}, b.Times)
}

func TestScheduleMarks(t *testing.T) {
	const inTeam = "task=7"
	const nowait = "kind=9"
	for name, test := range map[string]struct {
		journal string
		want    bool
	}{
		"one thread maps an array twice":    {target(100, 1, "", 0xa, 8) + target(200, 1, "", 0xa, 8), false},
		"two threads map one array":         {target(100, 1, inTeam, 0xa, 8) + target(200, 2, inTeam, 0xa, 8), true},
		"two threads map their own arrays":  {target(100, 1, inTeam, 0xa, 8) + target(200, 2, inTeam, 0xb, 8), false},
		"a barrier between the two threads": {target(100, 1, inTeam, 0xa, 8) + "170 thread=1 join barrier=1" + target(200, 2, inTeam, 0xa, 8), false},
		"one thread finds the array mapped": {target(100, 1, inTeam, 0xa, 8) + target(120, 2, inTeam, 0xa, 0), true},
		"two nowait regions map one array":  {target(100, 1, nowait, 0xa, 8) + target(200, 1, nowait, 0xa, 8), true},
		"a taskwait between the two":        {target(100, 1, nowait, 0xa, 8) + "170 thread=1 join barrier=0" + target(200, 1, nowait, 0xa, 8), false},
	} {
		t.Run(name, func(t *testing.T) {
			sites := Build([][]*Analysis{analyse(t, target(10, 1, "site=4", 0xc, 8)+test.journal)}, Options{}).Sites
			expect(t, test.want, sites[0].Scheduled)
			if test.want {
				expect(t, Counts{Kernels: 2}, sites[0].Work)
			} else {
				expect(t, uint64(16), sites[0].Work[H2DBytes])
			}
			if sites[1].Scheduled {
				t.Error("the serial region before them is marked")
			}
		})
	}
}

func TestBrokenTracesAreRefused(t *testing.T) {
	for journal, want := range map[string]string{
		"200 target begin id=9 kind=1 site=4": "1 span never ended, such as the target at g a.c:20",
		"200 target end id=9 kind=1" + exit:   "1 end event had no begin",
		"200 state state=2 errno=28":          "no space left on device",
		"200 state state=1 errno=1":           "shut the tool down before the exit",
	} {
		var a Analysis
		result := pipelinetest.Read(t, header+target(100, 1, "", 0xa, 8)+journal, a.Add)
		if err := a.Finish(result); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), result.Path) {
			t.Errorf("%s: got %v, want the journal's path and %q", journal, err, want)
		}
	}
}

func TestFileNames(t *testing.T) {
	checkout := t.TempDir()
	if err := os.Mkdir(filepath.Join(checkout, ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		root        string
		files, want []string
	}{
		"under the root":          {"/no/such", []string{"/no/such/src/a.c"}, []string{"src/a.c"}},
		"beside the root":         {"/no/su", []string{"/no/such/src/a.c"}, []string{"a.c"}},
		"in a checkout":           {"", []string{checkout + "/build/../src/a.c"}, []string{"src/a.c"}},
		"the root comes first":    {checkout + "/src", []string{checkout + "/src/a.c"}, []string{"a.c"}},
		"relative already":        {"", []string{"src/a.c"}, []string{"src/a.c"}},
		"without a shared folder": {"", []string{"/no/such/lib/a.c", "/no/such/src/a.c"}, []string{"lib/a.c", "src/a.c"}},
	} {
		t.Run(name, func(t *testing.T) {
			var journals, got []string
			for _, file := range test.files {
				journals = append(journals, "source 2 "+file+":10 f"+target(100, 1, "", 0xa, 0))
			}
			for _, s := range Build([][]*Analysis{analyse(t, journals...)}, Options{Root: test.root}).Sites {
				got = append(got, s.File)
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
