package correlate_test

import "testing"

func TestQuirksOfDevices(t *testing.T) {
	check(t, []testCase{
		{"no device was initialized, so the region ran on the host", `
			0 register event=12 answer=5
			fact "runtime=NVHPC 23.7"
			1 target begin id=1 kind=1
			2 submit beginend id=2 region=1
			3 target end id=1 kind=1
			> 1 target 1-3 device=-1 fallback`},
		{"a device that is initialized after the launch has run the kernel", `
			fact "runtime=NVHPC 24.11"
			0 register event=12 answer=5
			1 target begin id=1 kind=1
			2 submit beginend id=2 region=1
			3 device begin device=0 "sm_90"
			4 target end id=1 kind=1
			> 2 kernel 2-2 in=1 enqueued
			> 1 target 1-4`},
		{"a data operation shows a device as well", `
			fact "runtime=NVHPC 24.11"
			0 register event=12 answer=5
			1 target begin id=1 kind=1
			2 submit beginend id=2 region=1
			3 data_op beginend optype=3 region=1 bytes=8 dest_device=-1
			4 target end id=1 kind=1
			> 2 kernel 2-2 in=1 enqueued
			> 3 copy 3-3 in=1 way=d2h bytes=8 enqueued
			> 1 target 1-4`},
		{"other runtimes report no fallback, so a kernel needs no initialize", `
			fact "runtime=LLVM OMP version: 5.0.20140926"
			0 register event=12 answer=5
			1 target begin id=1 kind=1
			2 submit beginend id=2 region=1
			3 target end id=1 kind=1
			> 2 kernel 2-2 in=1 enqueued
			> 1 target 1-3`},
		{"an allocation names its device in src and gives no address", `
			0 device begin device=1 "generic-64bit"
			1 data_op begin id=1 optype=1 bytes=8 src_device=1 dest_device=0
			2 data_op end id=1 optype=1
			> 2 alloc 1-2 device=1 bytes=8`},
		{"no address is a failure once the host has its own number", hostPlugin + `
			1 data_op begin id=1 optype=1 bytes=8 src_device=-1
			2 data_op end id=1 optype=1
			> 2 alloc 1-2 bytes=8 failed`},
		{"a delete names its memory in src or in dest", hostPlugin + `
			1 data_op beginend optype=1 bytes=8 dest=0xa src_device=-1
			2 data_op beginend optype=1 bytes=9 dest=0xb src_device=-1
			3 data_op beginend optype=4 src=0xa dest_device=-1
			4 data_op beginend optype=4 dest=0xb src_device=-1
			> 2 alloc 1-1 bytes=8
			> 3 alloc 2-2 bytes=9
			> 4 free 3-3 bytes=8
			> 5 free 4-4 bytes=9`},
		{"from device is between devices only once the host has its own number", hostPlugin + `
			0 device begin device=1 "generic-64bit"
			1 data_op beginend optype=3 src_device=1 dest_device=0
			2 data_op beginend optype=2 src_device=2 dest_device=0
			3 data_op beginend optype=3 src_device=1 dest_device=0
			4 data_op beginend optype=7 src_device=1 dest_device=2
			> 3 copy 1-1 device=1 way=d2h
			> 4 copy 2-2 way=h2d
			> 5 copy 3-3 way=d2d
			> 6 copy 4-4 device=1 way=d2h`},
		{"a region begins before its device is known", `
			1 target begin id=1 kind=1 device=-1
			2 device begin device=1 "gfx90a"
			3 data_op beginend region=1 optype=2 src_device=-1 dest_device=1
			4 target end id=1 kind=1
			> 3 copy 3-3 in=1 device=1 way=h2d enqueued
			> 1 target 1-4 device=1`},
	})
}

func TestQuirksOfOperations(t *testing.T) {
	check(t, []testCase{
		{"-1 teams is no request", hostPlugin + `
			1 target begin id=1 kind=1
			2 submit beginend region=1 teams=0xffffffff
			3 submit beginend region=1 teams=8
			4 target end id=1 kind=1
			> 3 kernel 2-2 in=2
			> 4 kernel 3-3 in=2 teams=8
			> 2 target 1-4`},
		{"a memset is reported as a copy", hostPlugin + `
			1 data_op beginend optype=2 site=6 src_device=-1
			> 2 memset 1-1 line=6`},
		{"a memset is carried out by a copy", hostPlugin + `
			1 data_op begin id=1 optype=8
			2 data_op beginend id=2 optype=2 src_device=-1
			3 data_op end id=1 optype=8
			> 2 memset 1-3`},
		{"an asynchronous routine is reported from the runtime", hostPlugin + `
			1 stack "\x04\x00\x00\x00"
			1 task id=0x4000000000000002 flags=0xc site=3
			2 task id=0x4000000000000003 flags=0xc site=2
			3 thread=2 data_op beginend optype=2 site=5 src_device=-1 task=0x4000000000000002
			4 thread=2 data_op beginend optype=2 site=5 src_device=-1 task=0x4000000000000003
			> 2 copy 3-3 line=4 way=h2d nowait
			> 3 copy 4-4 line=2 way=h2d nowait`},
	})
}

func TestQuirksOfIDsAndEnds(t *testing.T) {
	check(t, []testCase{
		{"a nested region overwrites the ids and repeats the site", hostPlugin + `
			1 target begin id=1 kind=1 site=2 task=1
			2 submit begin id=2 region=1
			3 target begin id=3 kind=1 site=2 task=9
			4 target end id=3 kind=1
			5 submit end id=4
			6 data_op beginend region=3 optype=3 dest_device=-1
			7 target end id=3 kind=1
			> 4 target 3-4
			> 3 kernel 2-5 in=2 line=2
			> 5 copy 6-6 in=2 line=2 way=d2h
			> 2 target 1-7 line=2`},
		{"enter data has the id 0", hostPlugin + `
			1 target begin kind=2 site=2
			2 data_op beginend optype=2 site=2 src_device=-1
			3 target end kind=2
			> 3 copy 2-2 in=2 line=2 way=h2d
			> 2 enter_data 1-3 line=2`},
		{"in LLVM 18 its operations also have a site in the runtime", hostPlugin + `
			1 target begin kind=2 site=2
			2 data_op beginend optype=2 site=3 src_device=-1
			3 target end kind=2
			> 3 copy 2-2 in=2 line=2 way=h2d
			> 2 enter_data 1-3 line=2`},
		{"a wrong id is not otherwise excused", `
			1 target begin id=1 kind=1
			2 target end id=7 kind=1
			> 1 target 1-2 unfinished
			> unmatched=1`},
		{"enter data has no end", hostPlugin + `
			1 target begin id=1 kind=2
			2 data_op beginend region=1 optype=2 src_device=-1
			9 target beginend id=3 kind=1
			> 3 copy 2-2 in=2 way=h2d
			> 2 enter_data 1-2 inferred
			> 4 target 9-9`},
		{"a nowait one may end on another thread", `
			1 thread=1 target begin id=1 kind=10
			2 thread=1 target beginend id=2 kind=1
			3 thread=2 target end id=1 kind=10
			> 2 target 2-2
			> 1 enter_data 1-3 nowait early`},
		{"the last exit data ends with an orderly finalize", `
			1 target begin id=1 kind=3
			9 state state=1
			> 1 exit_data 1-1 inferred`},
		{"but not with a kill", `
			1 target begin id=1 kind=3
			> 1 exit_data 1-1 unfinished`},
	})
}

func TestQuirksOfTasks(t *testing.T) {
	check(t, []testCase{
		{"either field may hold the target task", `
			1 target beginend kind=1 task=0x4000000000000002
			2 target beginend kind=1 task=1 target_task=0x4000000000000003
			> 1 target 1-1 nowait
			> 2 target 2-2 nowait`},
		{"target depend is a wait and then a plain task", deferred(1, "address=8 type=2") + `
			2 task id=7 parent=1 flags=0x10
			2 depend task=7 address=8 type=3
			2 task id=8 parent=1 flags=0x8000004
			2 target beginend kind=1 task=8` + deferred(3, "address=8 type=1") + `
			> 1 target 1-1 nowait
			> 2 target 2-2 after=[1]
			> 3 target 3-3 after=[2] nowait`},
		{"LLVM 17 and 18 flag a target task as untied, and its region has its line", `
			1 task id=0x4000000000000002 parent=1 flags=0x10000004 site=2
			2 target beginend kind=1 site=2 task=0x4000000000000002
			> 1 target 2-2 line=2 nowait`},
		{"there a region of another line is in a task that is untied", `
			1 task id=0x4000000000000002 parent=1 flags=0x10000004 site=2
			2 target beginend kind=1 site=4 task=0x4000000000000002
			> 1 target 2-2 line=4`},
		{"a kernel's parallel region is not the host's", `
			1 target begin id=1 kind=1 task=1
			2 parallel begin id=5 task=1 site=2
			3 parallel end id=5
			4 target end id=1 kind=1
			> 1 target 1-4`},
		{"nor is the hidden helpers' team", `
			1 implicit begin task=9 flags=1
			2 parallel begin id=5 task=9 site=3`},
		{"a league's team is no region of its own", `
			1 parallel begin id=5 task=1 site=2 flags=0x40000000
			2 parallel begin id=6 task=9
			3 parallel end id=6
			4 parallel end id=5
			> 1 parallel 1-4 line=2 device=-1`},
	})
}
