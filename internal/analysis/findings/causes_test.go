package findings

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// construct is a region of a kind at site 4. Its lines are items, and then steps.
func construct(kind int, lines ...string) string {
	body := strings.Join(lines, "\n")
	body = strings.ReplaceAll(body, "data_op begin ", "data_op begin region=9 ")
	body = strings.ReplaceAll(strings.TrimSpace(strings.ReplaceAll(body, "hashed=1", "")), "\t", "")
	return strings.ReplaceAll(fmt.Sprintf("target begin id=9 kind=%d site=4 task=1\n%s\ntarget end id=9 kind=%[1]d\n", kind, body), "\n\n", "\n")
}

func item(host, bytes, mapType int) string {
	return fmt.Sprintf("item host=%d bytes=%d map_type=%d variable=10", host, bytes, 0x10000|mapType)
}

func TestCauses(t *testing.T) {
	const launch, target, enter, leave, update = "submit beginend id=5 region=9", 1, 2, 3, 4
	const paused = "control command=2\ncontrol command=1\n" // a library may have got a device pointer meanwhile
	u := item(0xa000, 1000, 1)
	mapped := with(alloc, "map_type=0x10001") + with(copyIn, "map_type=0x10001")
	in, out := construct(enter, u, mapped), construct(leave, u, free)
	given, notGiven := construct(target, item(0xa010, 0, 0x220), launch), construct(target, "item", launch)
	fetch := construct(update, u, copyOut)
	private := func(bytes int) string {
		return construct(target, item(0xa000, bytes, 0xa1), with(alloc, fmt.Sprint("map_type=0x100a1 bytes=", bytes)), launch, free)
	}
	fortran := func(bytes int) string {
		return strings.Replace(construct(target, with(alloc, fmt.Sprint("bytes=", bytes)), launch, free), "site=4", "site=16", 1)
	}
	for name, test := range map[string]struct {
		steps, kind string
		cause       Cause
	}{
		"unused, and the shim saw no pointer taken": {construct(enter, u, with(alloc, "map_type=0x10000")) + out, "unused_alloc", Plain},
		"unused, without the shim":                  {construct(enter, alloc) + construct(leave, free), "unused_alloc", Unseen},
		"use_device_ptr":                            {construct(enter, item(0xa000, 1000, 0x41), mapped) + out, "", Plain},
		"omp_get_mapped_ptr":                        {construct(enter, u, with(alloc, "map_type=0x10000")) + construct(leave, u, item(0, 0, 0x40), free), "unused_alloc", Unseen},

		"no kernel is given it":       {in + notGiven + out, "unused_transfer", NotGiven},
		"a later kernel is":           {in + notGiven + given + out, "", Plain},
		"a kernel's items are unseen": {in + notGiven + construct(target, launch) + out, "", Plain},
		"a pointer leads elsewhere":   {in + construct(target, item(0x9000, 0, 0x220), launch) + out, "", Plain},
		"a pointer is attached to it": {construct(enter, u, mapped, with(copyIn, "bytes=8 dest=0xf000")) + notGiven + out, "", Plain},

		"fetched twice":               {in + given + fetch + fetch + out, "duplicate_transfer", NoKernelBetween},
		"fetched around a kernel":     {in + given + fetch + given + fetch + out, "", Plain},
		"fetched around a copy to it": {in + given + fetch + construct(update, u, copyIn) + fetch + out, "", Plain},
		"a part, and then all":        {in + given + construct(update, u, with(copyOut, "bytes=100")) + fetch + out, "", Plain},

		"sent twice, and mapped in a pause":    {paused + construct(update, u, copyIn) + construct(update, u, copyIn), "unused_transfer", Unseen},
		"fetched twice, and mapped in a pause": {paused + fetch + fetch, "duplicate_transfer", Unseen},

		"a firstprivate array": {private(2000) + private(2000), "repeated_alloc", Private},
		"a lambda":             {private(200) + private(200), "repeated_alloc, minor", Arguments},
		"a descriptor":         {fortran(96) + fortran(96), "repeated_alloc, minor", Descriptor},
	} {
		t.Run(name, func(t *testing.T) {
			found := detect(t, test.steps)
			var got []string
			for _, f := range found {
				got = append(got, f.Kind.String()+map[bool]string{true: ", minor"}[f.Minor])
				if cause := new(Adviser).Remedy(f).Topics[0].Cause; cause != test.cause {
					t.Errorf("the cause is %d, want %d", cause, test.cause)
				}
			}
			if strings.Join(got, "; ") != test.kind {
				t.Errorf("got %q, want %q", got, test.kind)
			}
		})
	}
}

func TestEstimates(t *testing.T) {
	cost, link := Cost{Time: 7, Operations: 3, Copied: 50e6, Estimated: true}, DefaultLink
	if got, want := time.Duration(cost.Over(link)), 30*time.Microsecond+2*time.Millisecond; got != want {
		t.Errorf("estimated %v, want %v", got, want)
	}
	cost.Estimated = false
	if cost.Over(link) != 7 {
		t.Error("a device's time was not used")
	}
	for value, want := range map[string]Link{
		"1GB/s,5us": {1e9, 5000}, "2 GiB/s": {2 << 30, 10000}, "1.5µs, 346GB/s": {346e9, 1500}, link.String(): link,
		"25Gb/s": {}, "25": {}, "0GB/s": {}, "-1us": {}, "": {},
	} {
		got := DefaultLink
		if err := got.Set(value); (err != nil) != (want == Link{}) || err == nil && got != want {
			t.Errorf("%q gave %v, %v", value, got, err)
		}
	}
}
