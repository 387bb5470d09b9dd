package model

import (
	"fmt"

	"omptel/internal/journal"
)

// CUPTI is what came of a process's attempt to get device times from NVIDIA's CUPTI.
// A process makes it when its first NVIDIA device is initialized.
type CUPTI struct {
	Outcome journal.Cupti
	Path    string      // of the library; "" if none was found
	Version CUDARelease // that the library belongs to
	Driver  CUDARelease // the newest that the driver supports
	// Detail is the loader's or CUPTI's error, or with CuptiOff the setting, such as OMPTEL_CUPTI=0.
	Detail string
}

// CUDARelease is a version of CUDA as the driver writes it: 12090 is 12.9. It is 0 if unknown.
type CUDARelease int32

// cuda12Early stands for two releases whose CUPTI gives the same version. It is NV_CUDA_12_0_OR_1 in tool/cupti_spec.h.
const cuda12Early = 12001

func (r CUDARelease) String() string {
	if r == cuda12Early {
		return "12.0 or 12.1"
	}
	return fmt.Sprintf("%d.%d", r/1000, r%1000/10)
}

// Problem says why CUPTI was not used, as a clause. It is "" if it was.
func (c *CUPTI) Problem() string {
	switch c.Outcome {
	case journal.CuptiUsed:
		return ""
	case journal.CuptiOff:
		return c.Detail + " turned CUPTI off"
	case journal.CuptiNoDriver:
		return "CUPTI was not tried, because the runtime had not loaded libcuda.so.1"
	case journal.CuptiNotFound:
		return "NVIDIA's CUPTI library was not found"
	case journal.CuptiUnloadable:
		return fmt.Sprintf("CUPTI could not be loaded (%s)", c.Detail)
	case journal.CuptiTooNew:
		return fmt.Sprintf("%s is too new for the driver, which supports CUDA %v", c.Path, c.Driver)
	case journal.CuptiTaken:
		return "another profiler or debugger, such as Nsight, was using CUPTI"
	case journal.CuptiForked:
		return "CUPTI cannot be used in a process that was forked after it had started"
	}
	return fmt.Sprintf("%s did not start (%s)", c.Path, c.Detail)
}

// Remedy says what to do about the Problem, as a clause.
func (c *CUPTI) Remedy() string {
	switch c.Outcome {
	case journal.CuptiUsed:
		return ""
	case journal.CuptiOff:
		return remedyForSetting(c.Detail)
	case journal.CuptiNoDriver:
		return "use a runtime that reaches the GPU through NVIDIA's driver"
	case journal.CuptiTaken:
		return "run without it"
	case journal.CuptiForked:
		return remedyForFork
	}
	return fmt.Sprintf("set OMPTEL_CUPTI to the libcupti.so of a CUDA toolkit, %v or older; "+
		"it is in extras/CUPTI/lib64 or lib64", c.Driver)
}

const remedyForFork = "fork before the OpenMP runtime starts, or exec after the fork"

// remedyForSetting takes the one that has turned device times off.
func remedyForSetting(setting string) string {
	if setting == "OMPTEL_MODE=record" {
		return "set OMPTEL_DEVICE_TRACING=1, which adds a thread"
	}
	return "run without that setting"
}
