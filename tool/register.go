package tool

// #include "go.h"
// #include "ompt.h"
// static struct callback *callback_table(void) { return callbacks; }
import "C"

import (
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
)

// register sets the callbacks through the runtime's lookup function. It goes by
// the runtime's answers, since LLVM has the EMI forms but reports an older version.
func register() {
	name := []byte("ompt_set_callback\x00")
	set, _, _ := purego.SyscallN(uintptr(unsafe.Pointer(C.runtime_lookup)), uintptr(unsafe.Pointer(&name[0])))
	runtime.KeepAlive(name)
	if set == 0 {
		return
	}
	accepted := map[C.int]bool{}
	table := unsafe.Slice(C.callback_table(), C.callback_count)
	for i := range table {
		c := &table[i]
		if !bool(c.wanted) || accepted[c.instead_of] {
			continue
		}
		answer, _, _ := purego.SyscallN(set, uintptr(c.event), uintptr(unsafe.Pointer(c.function)))
		c.answer = C.int(answer)
		accepted[c.event] = c.answer >= C.OMPT_SET_SOMETIMES
	}
}
