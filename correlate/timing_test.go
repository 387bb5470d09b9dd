package correlate_test

import (
	"strings"
	"testing"
)

func TestDeviceTiming(t *testing.T) {
	const (
		traced = gpu + "0 tracing begin\n"
		// A tick is 2 ns, and tick 1000 is at the time 10.
		clock  = "10 clock device_time=1000 time=10\n30 clock device_time=1010 time=30\n"
		launch = `
			100 target begin id=1 kind=1
			110 submit begin id=2 region=1
			120 submit end id=2
			500 target end id=1 kind=1
			`
		record  = " device_op id=2 start=1095 end=1195\n"
		region  = "> 2 target 100-500\n"
		timed   = "> 3 kernel 200-400 in=2 timed\n" + region
		untimed = "> 3 kernel 110-120 in=2 enqueued\n" + region
		unused  = "> unjoined=1"
		begun   = traced + clock + launch
	)
	check(t, []testCase{
		{"a record after the region", begun + "600" + record + timed},
		{"no record", begun + untimed},
		{"a record twice", begun + "600" + record + "700" + record + timed + unused},
		{"delivered up to before the region's end", begun + "550 delivered until=499\n600" + record + timed},
		{"delivered past it", begun + "550 delivered until=501\n600" + record + untimed + unused},
		{"delivered by another device", begun + "550 tracing begin device=1\n550 delivered device=1 until=501\n600" + record + timed},
		{"a copy's record with the kernel's id", begun + "600 device_op id=2 start=1095 end=1195 optype=2\n" + untimed + unused},
		{"a record of time 0", begun + "600 device_op id=2\n" + untimed + "> timeless=1"},
		{"impossible times", begun + "600 device_op id=2 start=1095 end=99999\n> 3 kernel 200-600 in=2 timed clamped\n" + region + "> clamped=1"},
		{"a clock that cannot be read", traced + launch + "600" + record + "> 3 kernel 110-210 in=2 timed estimated\n" + region},
	})
}

// HSA has a clock of its own beside CUPTI's, and gives old times for work that was not profiled.
func TestTimesFromHSA(t *testing.T) {
	const (
		begun = gpu + `0 tracing begin driver=hsa
			10 clock device=-2 device_time=5010 time=10
			20 clock device=-1 device_time=900020 time=20
			100 target begin id=1 kind=1
			110 submit begin id=2 region=1
			115 driver_call id=0x100000000 operation=2
			120 submit end id=2
			500 target end id=1 kind=1
			600 device_op device=-2 id=0x100000000 `
		region = "> 2 target 100-500\n"
	)
	check(t, []testCase{
		{"a record", begun + "start=5200 end=5400\n> 3 kernel 200-400 in=2 timed\n" + region},
		{"a stale one", begun + "start=5050 end=5105\n> 3 kernel 110-120 in=2 enqueued\n" + region + "> timeless=1"},
	})
}

// secondLaunch is a region three seconds after the first, with its record, and then three seconds of nothing.
func secondLaunch(thread string) string {
	return strings.ReplaceAll(`
		3000000100 thread=T target begin id=3 kind=1
		3000000110 thread=T submit beginend id=4 region=3
		3000000500 thread=T target end id=3 kind=1
		3000000600 device_op id=4 start=1500001095 end=1500001195
		6000000000 clock device_time=3000000995 time=6000000000
		`, "T", thread)
}

func TestHowLongARecordIsAwaited(t *testing.T) {
	const (
		begun = gpu + `0 tracing begin
			10 clock device_time=1000 time=10
			30 clock device_time=1010 time=30
			100 thread=1 target begin id=1 kind=1
			110 thread=1 submit beginend id=2 region=1
			500 thread=1 target end id=1 kind=1
			`
		record  = "9000000000 device_op id=2 start=1095 end=1195\n"
		timed   = "> 3 kernel 200-400 in=2 timed\n> 2 target 100-500\n"
		untimed = "> 3 kernel 110-110 in=2 enqueued\n> 2 target 100-500\n"
		second  = "> 5 kernel 3000000200-3000000400 in=4 timed\n> 4 target 3000000100-3000000500\n"
		unused  = "> unjoined=1"
	)
	check(t, []testCase{
		{"for however long it takes", begun + "5000000000 clock\n" + record + timed},
		{"while another thread's come", begun + secondLaunch("2") + record + timed + second},
		{"not after its thread's later ones", begun + secondLaunch("1") + record + untimed + second + unused},
		{"not long after the device's stop", begun + "600 tracing end\n5000000000 clock\n" + record + untimed + unused},
	})
}

func TestCUPTIRecords(t *testing.T) {
	const (
		begun = gpu + `0 tracing begin driver=cupti
			10 clock device=-1 device_time=1010 time=10
			100 target begin id=1 kind=1
			110 submit begin id=2 region=1
			112 driver_call id=7 operation=2
			`
		twice   = "114 driver_call id=8 operation=2\n"
		ended   = "120 submit end id=2\n500 target end id=1 kind=1\n"
		first   = "600 device_op device=-1 id=7 start=1200 end=1300\n"
		second  = "700 device_op device=-1 id=8 start=1350 end=1400\n"
		region  = "> 2 target 100-500\n"
		untimed = "> 3 kernel 110-120 in=2 enqueued\n" + region
	)
	check(t, []testCase{
		{"work of no operation is passed over", begun + ended + first + second + "> 3 kernel 200-300 in=2 timed\n" + region},
		{"a call's id is not an operation's", begun + ended + "600 device_op device=-1 id=2 start=1200 end=1300\n" + untimed},
		{"two calls", begun + twice + ended + first + second + "> 3 kernel 200-400 in=2 timed\n" + region},
		{"two calls and one record", begun + twice + ended + first + untimed},
		{"no end time", begun + ended + "600 device_op device=-1 id=7 start=1200\n" + untimed + "> timeless=1"},
		{"after it was given up", begun + ended + "550 delivered device=-1 until=501 dropped=3\n" + first + untimed + "> unjoined=1\n> dropped=3"},
		{"the wall clock is set back", gpu + `0 tracing begin driver=cupti
			10 clock device=-1 device_time=9000000000 time=10
			100000000 clock device=-1 device_time=1000 time=100000000
			100000100 target begin id=1 kind=1
			100000110 submit begin id=2 region=1
			100000112 driver_call id=7 operation=2
			100000120 submit end id=2
			100000500 target end id=1 kind=1
			100000600 device_op device=-1 id=7 start=1200 end=1300
			> 3 kernel 100000200-100000300 in=2 timed
			> 2 target 100000100-100000500`},
	})
}
