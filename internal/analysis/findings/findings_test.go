package findings

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

// The steps of a program, in a journal's text form without the times. Each is
// about 1,000 bytes of the array u, on device 0.
const (
	alloc = `data_op begin id=1 optype=1 site=2 variable=10 bytes=1000 src=0xa000 src_device=-1
		data_op end id=1 optype=1 dest=0xd000
	`
	copyIn = `data_op begin id=2 optype=2 site=4 variable=10 bytes=1000 src=0xa000 src_device=-1 dest=0xd000 hashed=1
		data_op end id=2 optype=2
	`
	copyOut = `data_op begin id=2 optype=3 site=6 variable=10 bytes=1000 src=0xd000 dest=0xa000 dest_device=-1 hashed=1
		data_op end id=2 optype=3
	`
	free = `data_op begin id=3 optype=4 src=0xd000
		data_op end id=3 optype=4
	`
	kernel = `target begin id=4 kind=1 site=4
		submit beginend id=5 region=4
		target end id=4 kind=1
	`
	hashA, hashB = "content id=2 hash=0xa\n", "content id=2 hash=0xb\n"
	pause        = "control command=2\ncontrol command=1\n"
	exit         = "state state=1\nstate state=3\n"
)

// with overrides fields of a step's first record.
func with(step, fields string) string { return strings.Replace(step, "\n", " "+fields+"\n", 1) }

// detect gives the records times 10 ns apart, so that is what each operation takes.
func detect(t *testing.T, steps string) []*Finding { return detectWith(t, model.Filter{}, steps) }

func detectWith(t *testing.T, filter model.Filter, steps string) []*Finding {
	var journal strings.Builder
	journal.WriteString(`
		source 2 a.c:1 alloc
		source 4 a.c:2 in
		source 6 a.c:3 out
		source 8 a.c:4 routine omp_target_alloc
		variable 10 u
		variable 12 v
		source 14 a.c:5 alloc
		source 16 a.f90:6 fortran
		0 device begin device=0 "generic-64bit"
		0 device begin device=1 "generic-64bit"
		0 device begin device=2 "sm_90"
	`)
	for i, record := range strings.Split(strings.TrimSpace(steps), "\n") {
		fmt.Fprintln(&journal, 10*(i+1), record)
	}
	d := New(filter)
	result := pipelinetest.Read(t, journal.String(), func(s *model.Span) { d.Add(s, filter.Match(s)) })
	return d.Finish(result)
}

func TestKindsAndNearMisses(t *testing.T) {
	const life = alloc + copyIn + kernel + copyOut + free
	routine := with(alloc, "site=8 src=0")
	second := strings.NewReplacer("0xd000", "0xe000")
	tiny := func(n, bytes int) (steps string) { // each to an address of its own
		for i := range n {
			steps += with(copyIn, fmt.Sprintf("bytes=%d dest=%d", bytes, 4096*(i+1)))
		}
		return steps
	}
	sizes := func(n int) (steps string) {
		for i := range n {
			steps += with(alloc, fmt.Sprint("bytes=", 1000+i)) + kernel + free
		}
		return steps
	}
	large := func(n int) string { return strings.Repeat(with(copyIn, "bytes=2000")+kernel, n) }

	for _, test := range []struct{ name, steps, want string }{
		{"nothing to fix", life + exit, ""},

		{"mapped three times", life + life + life, "repeated_alloc at alloc: 2 times, 2000 bytes, 80 ns"},
		{"a scalar mapped twice", strings.Repeat(with(alloc, "bytes=64")+kernel+free, 2), "repeated_alloc at alloc: 1 times, 64 bytes, 20 ns, minor"},
		{"65 bytes mapped twice", strings.Repeat(with(alloc, "bytes=65")+kernel+free, 2), "repeated_alloc at alloc: 1 times, 65 bytes, 20 ns"},
		{"another array mapped", life + with(alloc, "src=0xb000 variable=12") + kernel + free, ""},
		{"mapped on another device", life + with(alloc, "dest_device=1") + with(kernel, "device=1") + with(free, "src_device=1"), ""},
		{"a routine's memory twice", strings.Repeat(routine+copyIn+kernel+free, 2), "repeated_alloc at routine: 1 times, 1000 bytes, 20 ns"},
		{"a routine's two blocks at once", routine + second.Replace(routine) + kernel + free + second.Replace(free), ""},

		{"kernels only before and after", kernel + alloc + free + kernel, "unused_alloc at alloc: 1 times, 1000 bytes, 20 ns"},
		{"a kernel on another device", alloc + with(kernel, "device=1") + free, "unused_alloc at alloc: 1 times, 1000 bytes, 20 ns"},
		{"a pause may hide a kernel", alloc + copyIn + pause + free, ""},

		{"overwritten", copyIn + copyIn + kernel, "unused_transfer at in: 1 times, 1000 bytes, 10 ns"},
		{"freed", alloc + kernel + copyIn + free, "unused_transfer at in: 1 times, 1000 bytes, 10 ns"},
		{"overwritten, with launch times", strings.Repeat(with(copyIn, "dest_device=2"), 2), "unused_transfer at in: 1 times, 1000 bytes, 0 ns"},
		{"overwritten but for the last byte", copyIn + with(copyIn, "bytes=999") + kernel, ""},
		{"overwritten but for the first byte", copyIn + with(copyIn, "dest=0xd001") + kernel, ""},
		{"overwritten after a kernel", copyIn + kernel + copyIn + kernel, ""},
		{"overwritten after a copy to another device", copyIn + with(copyOut, "dest_device=1") + copyIn, ""},

		{"read back", alloc + copyIn + copyOut + free, ""},
		{"read by another device", alloc + copyIn + with(copyOut, "dest_device=1") + free, ""},
		{"other memory read back", alloc + with(copyOut, "src=0xe000") + free, "unused_alloc at alloc: 1 times, 1000 bytes, 20 ns"},

		{"another array at the address", life + with(alloc, "site=6") + kernel + free, ""},
		{"another name at the address", life + with(alloc, "site=14 variable=12") + kernel + free, ""},
		{"the same name further down", life + with(alloc, "site=14") + kernel + free, "repeated_alloc at alloc: 1 times, 1000 bytes, 20 ns"},
		{"nine sizes", sizes(9), "repeated_alloc at alloc: 8 times, 8036 bytes, 160 ns"},
		{"eight sizes", sizes(8), ""},

		{"equal bytes of another array", copyIn + hashA + with(copyIn, "src=0xb000 dest=0xe000") + hashA + kernel, ""},
		{"the bytes of another array come back", copyIn + hashA + kernel + with(copyOut, "src=0xe000 dest=0xb000") + hashA, ""},
		{"one buffer fills two arrays", copyIn + hashA + with(copyIn, "dest=0xe000") + hashA + kernel, ""},
		{"content that comes again after other", copyIn + hashA + kernel + copyIn + hashB + kernel + copyIn + hashA + kernel, ""},

		{"never freed", alloc + kernel + exit, "leak at alloc: 1 times, 1000 bytes, 0 ns"},
		{"a small leak is not minor", with(alloc, "bytes=8") + kernel + exit, "leak at alloc: 1 times, 8 bytes, 0 ns"},
		{"never used nor freed", alloc + exit, "leak at alloc: 1 times, 1000 bytes, 0 ns; unused_alloc at alloc: 1 times, 1000 bytes, 10 ns"},
		{"killed before the free", alloc + kernel, ""},
		{"a pause may hide the free", alloc + kernel + pause + exit, ""},
		{"lost events may hide the free", alloc + kernel + "state state=2 errno=28\n" + exit, ""},

		{"100 copies of 1 KiB", tiny(100, 1024), "small_transfers at in: 100 times, 102400 bytes, 1000 ns"},
		{"99 copies", tiny(99, 1024), ""},
		{"100 copies of a byte more", tiny(100, 1025), ""},
		{"more than 4 for each kernel", tiny(101, 8) + strings.Repeat(kernel, 25), "small_transfers at in: 101 times, 808 bytes, 1010 ns"},
		{"4 for each kernel", tiny(100, 8) + strings.Repeat(kernel, 25), ""},
		{"90% of the copies", large(12) + tiny(108, 8), "small_transfers at in: 108 times, 864 bytes, 1080 ns"},
		{"under 90% of the copies", large(12) + tiny(107, 8), ""},

		{"the same content three times", strings.Repeat(copyIn+hashA+kernel, 3), "duplicate_transfer at in: 2 times, 2000 bytes, 20 ns"},
		{"the same content back twice", strings.Repeat(kernel+copyOut+hashA, 2), "duplicate_transfer at out: 1 times, 1000 bytes, 10 ns"},
		{"new content", copyIn + hashA + kernel + copyIn + hashB + kernel, ""},
		{"the same content to another device", copyIn + hashA + with(copyIn, "dest_device=1") + hashA, ""},

		{"unchanged by the device", copyIn + hashA + kernel + copyOut + hashA, "round_trip at out: 1 times, 1000 bytes, 10 ns"},
		{"unchanged by the host", kernel + copyOut + hashA + copyIn + hashA + kernel, "round_trip at in: 1 times, 1000 bytes, 10 ns"},
		{"changed by the device", copyIn + hashA + kernel + copyOut + hashB, ""},
		{"passed on to another device", kernel + copyOut + hashA + with(copyIn, "dest_device=1") + hashA, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			var found []string
			for _, f := range detect(t, test.steps) {
				line := fmt.Sprintf("%s at %s: %d times, %d bytes, %d ns", f.Kind, f.Site.Function, f.Count, f.Bytes, f.Time)
				if f.Minor {
					line += ", minor"
				}
				found = append(found, line)
			}
			if got := strings.Join(found, "; "); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestEachVariableIsNamedOnce(t *testing.T) {
	u, v := alloc+kernel+free, with(alloc, "src=0xb000 variable=12")+kernel+free
	found := detect(t, strings.Repeat(u+v, 3))
	if len(found) != 1 {
		t.Fatalf("%d findings, want 1", len(found))
	}
	if f := found[0]; f.Count != 4 || !slices.Equal(f.Variables, []string{"u", "v"}) {
		t.Errorf("got %d times %q, want 4 times u and v", f.Count, f.Variables)
	}
}

func TestABlockIsSelectedAsItsAllocIs(t *testing.T) {
	twice := strings.Repeat(alloc+with(free, "site=6"), 2)
	// The region begins at 10 ns, and its alloc at 20.
	leaked := "target begin id=9 kind=2 site=2\n" + with(alloc, "region=9") + "target end id=9 kind=2\n" + kernel + exit
	for _, test := range []struct {
		filter      model.Filter
		steps, want string
	}{
		{model.Filter{Sites: []string{"alloc"}}, twice, "unused_alloc 2;repeated_alloc 1;"},
		{model.Filter{Sites: []string{"out"}}, twice, ""},
		{model.Filter{To: 25}, twice, "unused_alloc 1;"},
		{model.Filter{To: 15}, leaked, "leak 1;"},
		{model.Filter{From: 15}, leaked, ""},
	} {
		got := ""
		for _, f := range detectWith(t, test.filter, test.steps) {
			got += fmt.Sprintf("%s %d;", f.Kind, f.Count)
		}
		if got != test.want {
			t.Errorf("%+v: got %q, want %q", test.filter, got, test.want)
		}
	}
}
