package correlate_test

import (
	"testing"

	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
)

func TestSharedMemory(t *testing.T) {
	const (
		names   = "fact \"declarations=1\"\n"
		apuMaps = "fact \"OMPX_APU_MAPS=1\"\n"
		xnack   = "fact \"HSA_XNACK=1\"\n"
		mi300   = "0 device begin device=0 \"gfx942\"\n"
		begin   = "1 register event=34 answer=5\n10 target begin id=1 kind=1\n"
		array   = "10 item host=0x1000 bytes=800 map_type=0x10023\n"
		private = "10 item host=0x2000 bytes=64 map_type=0x100a1\n"
		pointer = "10 item host=0x1000 map_type=0x10220\n"
		alloc   = "11 data_op beginend id=2 region=1 optype=1 bytes=800 src=0x1000 dest=0xa000 src_device=1 map_type=0x10023\n"
		packed  = "11 data_op beginend id=2 region=1 optype=1 bytes=64 src=0x3000 dest=0xb000 src_device=1\n"
		end     = "12 submit beginend id=3 region=1\n13 target end id=1 kind=1\n"
		paused  = "2 control command=2\n3 control command=1\n"
	)
	for _, c := range []struct {
		name, journal string
		want          model.SharedMemory
	}{
		{"an array that is allocated", names + gpu + begin + array + alloc + end, model.NotShared},
		{"one that is not", names + gpu + begin + array + end, model.ZeroCopy},
		{"with only firstprivate data allocated", names + gpu + begin + array + private + packed + end, model.ZeroCopy},
		{"an allocation of no known item", names + gpu + begin + array + packed + end, model.NotShared},
		{"a pointer", names + apuMaps + gpu + begin + pointer + end, model.NotShared},
		{"a declare target variable", names + gpu + "1 declared host=0xf00 bytes=4000\n" + begin + array + end, model.NotShared},
		{"its neighbour", names + gpu + "1 declared host=0xf00 bytes=256\n" + begin + array + end, model.ZeroCopy},
		{"associated memory", names + gpu + "1 data_op beginend optype=5 src=0x1000 dest=0xa000 bytes=800\n" + begin + array + end, model.NotShared},
		{"a region that ran on the host", names + gpu + begin + array + "13 target end id=1 kind=1\n", model.NotShared},
		{"a runtime that reports no data", names + gpu + "10 target begin id=1 kind=1\n" + array + end, model.NotShared},
		{"an array from a pause", names + gpu + paused + "4 register event=34 answer=5\n10 target begin id=1 kind=1\n" + array + end, model.NotShared},
		{"one from before a fork", names + "fact \"origin_pid=77777777\"\n" + gpu + begin + array + end, model.NotShared},
		{"a requirement", gpu + "1 declared unified_memory=1\n" + begin + array + alloc + end, model.UnifiedMemory},
		{"no clauses seen", gpu + begin + end, model.MaybeShared},
		{"no clauses seen, with OMPX_APU_MAPS", apuMaps + gpu + begin + end, model.LikelyZeroCopy},
		{"which the host plugin ignores", apuMaps + hostPlugin + begin + end, model.MaybeShared},
		{"XNACK on what may be an APU", xnack + mi300 + begin + end, model.LikelyZeroCopy},
		{"XNACK on what is none", xnack + gpu + begin + end, model.MaybeShared},
		{"XNACK, and an allocation", xnack + mi300 + begin + alloc + end, model.NotShared},
	} {
		t.Run(c.name, func(t *testing.T) {
			result, err := pipelinetest.Open(t, c.journal).Read(t.Context(), func(*model.Span) {})
			if err != nil {
				t.Fatal(err)
			}
			if result.SharedMemory != c.want {
				t.Errorf("got %q, want %q", result.SharedMemory, c.want)
			}
		})
	}
}
