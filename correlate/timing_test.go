package correlate_test

import "testing"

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
