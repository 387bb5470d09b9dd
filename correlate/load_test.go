package correlate_test

import "testing"

func TestLoads(t *testing.T) {
	const loaded = gpu + `
		source 8 a.c:8 f omp_target_alloc
		source 10 a.c:10 f omp_target_memcpy
		source 12 a.c:12 f llvm_omp_target_alloc_host
		1 load
	`
	check(t, []testCase{
		{"the environment and the table of indirect functions are the load's", loaded + `
			2 data_op beginend optype=3 bytes=8 src=0xf dest_device=1 site=2
			3 data_op beginend optype=1 bytes=16 dest=0xa src_device=1 site=2
			4 data_op beginend optype=2 bytes=16 dest=0xa src_device=1 site=2
			5 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=2
			6 target beginend kind=1 site=2
			> 3 copy 2-2 in=2 way=d2h bytes=8 enqueued setup
			> 4 alloc 3-3 in=2 bytes=16 setup
			> 5 copy 4-4 in=2 way=h2d bytes=16 enqueued setup
			> 6 copy 5-5 in=2 way=h2d bytes=48 enqueued setup
			> 2 load 1-5
			> 7 target 6-6 line=2`},
		{"the routine that needed the image keeps its own operations", loaded + `
			2 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=8
			3 data_op beginend optype=1 bytes=48 dest=0xa src_device=1 site=8
			4 data_op beginend optype=2 bytes=48 dest=0xa src_device=1 site=10
			> 3 copy 2-2 in=2 way=h2d bytes=48 enqueued setup
			> 2 load 1-2
			> 4 alloc 3-3 line=8 bytes=48
			> 5 copy 4-4 line=10 way=h2d bytes=48 enqueued`},
		{"so does a routine that copies a few bytes", loaded + `
			2 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=10
			3 data_op beginend optype=2 bytes=48 dest=0xa src_device=1 site=10
			> 3 copy 2-2 in=2 way=h2d bytes=48 enqueued setup
			> 2 load 1-2
			> 4 copy 3-3 line=10 way=h2d bytes=48 enqueued`},
		{"a copy of a named variable is the program's", loaded + `
			2 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=10 variable=20
			> 2 load 1-1
			> 3 copy 2-2 line=10 way=h2d bytes=48 enqueued`},
		{"the host plugin has no environment", hostPlugin + `
			1 load
			2 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=2
			> 2 load 1-1
			> 3 copy 2-2 line=2 way=h2d bytes=48`},
		{"another thread's copy is not the load's", loaded + `
			2 thread=2 data_op beginend optype=2 bytes=48 dest=0xe src_device=1 site=10
			> 3 copy 2-2 line=10 way=h2d bytes=48 enqueued
			> 2 load 1-1`},
		{"pinned memory is known by its routine, and its free by the address", loaded + `
			2 data_op beginend optype=1 bytes=99 dest=0xa src_device=1 site=12
			3 data_op beginend optype=4 src=0xa dest_device=-1 site=4
			> 2 load 1-1
			> 3 alloc 2-2 line=12 bytes=99 pinned
			> 4 free 3-3 line=4 bytes=99 pinned`},
	})
}
