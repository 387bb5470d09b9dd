package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

const twoDevices = `
	fact "executable=/bin/heat"
	fact "host=node1"
	fact "pid=7"
	fact "start=5000"
	fact "OMPTEL_RUN_ID=r"
	fact "PMI_RANK=0"
	source 2 a.c:10 =f
	0 device begin device=0 "generic-64bit"
	0 device begin device=1 "sm_90"
	10 target begin id=1 kind=1 site=2 device=0
	20 data_op begin id=2 optype=2 region=1 bytes=64 src_device=-1
	25 data_op end id=2 optype=2
	90 target end id=1 kind=1
	100 target begin id=3 kind=1 site=2 device=1
	110 submit begin id=4 region=3
	113 submit end id=4
`

func feed(t *testing.T, process func(*model.Process) model.Sink) {
	j := pipelinetest.Open(t, twoDevices)
	sink := process(j.Process)
	_, err := j.Read(t.Context(), func(s *model.Span) {
		if s.Kind.IsOffload() {
			sink(s)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

// The first line is the schema, to which columns may only be added.
func TestCSV(t *testing.T) {
	var out strings.Builder
	w := NewCSV(&out, time.Unix(0, 4000))
	feed(t, w.Process)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	want := `run,process,rank,program,host,pid,id,parent,kind,file,line,function,device,thread,start_ns,duration_ns,launch_ns,bytes,direction,variable,range,stack,nowait,duration_is_lower_bound,mpi_function,mpi_calls
r,1,0,heat,node1,7,4,3,copy,a.c,10,'=f,0,1000,1020,5,,64,h2d,,,,false,false,,
r,1,0,heat,node1,7,3,,target,a.c,10,'=f,0,1000,1010,80,,0,,,,,false,false,,
r,1,0,heat,node1,7,6,5,kernel,a.c,10,'=f,1,1000,1110,,3,0,,,,,false,false,,
r,1,0,heat,node1,7,5,,target,a.c,10,'=f,1,1000,1100,,,0,,,,,false,false,,
`
	if difference := cmp.Diff(want, out.String()); difference != "" {
		t.Error(difference)
	}
}

func TestParquetKeepsEveryRowAcrossBatches(t *testing.T) {
	const processes = batches*batchRows/4 + 9
	var out bytes.Buffer
	w := NewParquet(&out, time.Unix(0, 4000), 1)
	spans, result := pipelinetest.Spans(t, twoDevices)
	for range processes {
		sink := w.Process(result.Process)
		for _, s := range spans {
			if s.Kind.IsOffload() {
				sink(s)
			}
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	rows, err := parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len()))
	if err != nil || len(rows) != 4*processes {
		t.Fatalf("%d rows: %v", len(rows), err)
	}
	for i := 0; i < len(rows); i += 4 {
		copied, kernel := rows[i], rows[i+2]
		if int(copied.Process) != i/4+1 || *copied.Rank != 0 || *copied.Device != 0 || *copied.Duration != 5 || copied.Function != "=f" ||
			*kernel.Device != 1 || kernel.Duration != nil || *kernel.Launch != 3 {
			t.Fatalf("from row %d: %+v and %+v", i, copied, kernel)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAFullDiskIsAnError(t *testing.T) {
	asCSV, asParquet := NewCSV(fullDisk{}, time.Time{}), NewParquet(fullDisk{}, time.Time{}, 1)
	feed(t, asCSV.Process)
	feed(t, asParquet.Process)
	for _, err := range []error{asCSV.Close(), asParquet.Close()} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Error(err)
		}
	}
}

func TestNoNameBecomesAFormula(t *testing.T) {
	type entry struct {
		Name  string   `json:"name"`
		Names []string `json:"names"`
	}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOfN(rapid.SampledFrom([]rune("=+-@;,\t\n \"a1")), 1, 8, -1).Draw(t, "name")
		var out strings.Builder
		_ = WriteCSV(&out, []*entry{{name, []string{name}}}, 0)
		records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		if err != nil || strings.ReplaceAll(records[1][0], "'", "") != name {
			t.Fatalf("%q was read as %q: %v", name, records, err)
		}
		// Where the separator is another, any of these begins a cell.
		for _, field := range records[1] {
			for _, cell := range strings.FieldsFunc(field, func(r rune) bool { return strings.ContainsRune(";\t\n", r) }) {
				if strings.IndexAny(strings.TrimLeft(cell, ` "`), "=+-@") == 0 {
					t.Fatalf("%q gives the cell %q", name, cell)
				}
			}
		}
	})
}
