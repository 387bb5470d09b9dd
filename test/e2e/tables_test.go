package e2e

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// figures are those that the queries of examples/sql share with a report.
type figures struct {
	Line, Rank, Regions, Kernels, Copies, Bytes int
	Variable, Direction                         string
	Time                                        int `json:"time_ns"`
	KernelTime                                  int `json:"kernel_time_ns"`
	Slowest                                     int `json:"slowest_ns"`
	InRank                                      int `json:"in_rank"`
}

func query(t *testing.T, dir, table, name string) []figures {
	duckdb := filepath.Join(h.NeedConda(t, "duckdb"), "bin/duckdb")
	sql := strings.TrimSuffix(strings.TrimSpace(h.Read(t, h.Path("examples/sql/"+name))), ";")
	h.Must(t, dir, duckdb, "-bail", "-c", "CREATE VIEW spans AS FROM '"+table+"'", "-c", "COPY ("+sql+"\n) TO 'result.json' (ARRAY)")
	return h.Decode[[]figures](t, strings.ReplaceAll(h.Read(t, filepath.Join(dir, "result.json")), ".0,", ","))
}

func TestQueriesAgreeWithTheReport(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "--"}, h.MPIRun("3", h.BuildRanks(t))...)...)
	h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "parquet", "-o", "spans/")
	h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "parquet", "-o", "one.parquet")
	h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "csv", "-o", "one.csv")
	report := h.Decode[struct{ Sites, Ranks []figures }](t, h.Must(t, dir, h.Omptel, "report", "-f", "json", "omptel-traces").Stdout)
	for _, table := range []string{"spans/*.parquet", "one.parquet", "one.csv"} {
		// ranks.c maps an int both ways in 100, 200 and 300 regions, and each rank has one region more.
		want := report.Sites
		for i := range want {
			want[i].Bytes, want[i].Kernels, want[i].Slowest = map[int]int{600: 4800}[want[i].Regions], 0, 0
		}
		if got := query(t, dir, table, "sites.sql"); len(got) != 2 || !slices.Equal(got, want) {
			t.Errorf("%s has the sites %+v, and the report %+v", table, got, want)
		}
		ranks := query(t, dir, table, "ranks.sql")
		for _, got := range ranks {
			i := slices.IndexFunc(report.Ranks, func(f figures) bool { return f.Rank == got.Rank })
			if regions := 100 * (got.Rank + 1); got.Kernels != regions+1 || got.Bytes != 8*regions || got.KernelTime != report.Ranks[i].KernelTime {
				t.Errorf("%s has %+v, and the report %+v", table, got, report.Ranks[i])
			}
		}
		variables := query(t, dir, table, "variables.sql")
		if len(ranks) != 3 || len(variables) != 2 || !slices.Contains(variables, figures{Variable: "x", Direction: "d2h", Copies: 600, Bytes: 2400}) {
			t.Errorf("%s has %d ranks, and the variables %+v", table, len(ranks), variables)
		}
		if nap := query(t, dir, table, "outliers.sql")[0]; nap.InRank != 1 || nap.Slowest < 1e9 || nap.Kernels != 3 {
			t.Errorf("in %s the first outlier is %+v", table, nap)
		}
	}

	// A smaller export leaves nothing of the larger one, and a folder of other files is not touched.
	h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "parquet", "-o", "spans", "--rank", "2")
	if mistyped := h.Run(t, dir, h.Omptel, "export", "omptel-traces", "-f", "parquet", "-o", "spans", "--site", "nope"); mistyped.Status != 2 {
		t.Errorf("a filter that matches nothing has status %d", mistyped.Status)
	}
	if files, _ := os.ReadDir(filepath.Join(dir, "spans")); len(files) != 1 || query(t, dir, "spans/*.parquet", "ranks.sql")[0].Rank != 2 {
		t.Errorf("the folder has %v", files)
	}
	refused := h.Run(t, dir, h.Omptel, "export", "omptel-traces", "-f", "parquet", "-o", ".")
	if refused.Status != 2 || !strings.Contains(refused.Stderr, "name a new or an empty folder") {
		t.Errorf("status %d: %s", refused.Status, refused.Stderr)
	}
}

func TestReportAsCSV(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	h.Must(t, dir, h.Omptel, "run", "-q", h.Build(t, "examples/heat.c"), "8", "6")
	// Each of six steps copies two arrays of 64 doubles to the device.
	for by, want := range map[string]int{"site": 1, "caller": 1, "variable": 2, "array": 2} {
		records, err := csv.NewReader(strings.NewReader(h.Must(t, dir, h.Omptel, "report", "omptel-traces", "-f", "csv", "--by", by).Stdout)).ReadAll()
		if err != nil || len(records) <= want {
			t.Fatalf("by %s: %q, %v", by, records, err)
		}
		var sum int
		for _, record := range records[1:] {
			bytes, _ := strconv.Atoi(record[slices.Index(records[0], "h2d_bytes")])
			sum += bytes
		}
		if sum != 6*2*64*8 {
			t.Errorf("by %s, %d bytes go to the device: %q", by, sum, records)
		}
	}
}
