// Package tool is the edge to the OpenMP runtime. Its C files hold the entry
// point, the callbacks and the recorder, which run on the program's threads.
// Its Go files run only on threads of the library's own. base.h lists the
// layers of the C files.
package tool

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -O2 -Wall -Wextra -Werror -Wno-unused-parameter -fvisibility=hidden
#cgo LDFLAGS: -lm -ldl
#include <stdlib.h>
#include "go.h"
#include "journal.h"
#include "message.h"
#include "settings.h"
*/
import "C"

import (
	"os"
	"runtime/debug"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"omptel/internal/live"
)

// Serve answers the program's requests to register the callbacks and to finish.
// It returns at once unless ompt_start_tool started this Go runtime.
func Serve() {
	if !C.go_request_expected() {
		return
	}
	// After a panic the requests go unanswered, and C does without Go.
	defer func() { _ = recover() }()
	C.go_restore_limits()
	parkOnCrash()

	var session *live.Session
	for {
		switch C.go_request_next() {
		case C.REQUEST_REGISTER:
			register()
			session = startSession()
			C.go_shed_pages()
			C.go_request_answer(C.OUTCOME_DONE)
		case C.REQUEST_STORE:
			session.StoreSites()
			C.go_request_answer(C.OUTCOME_DONE)
		case C.REQUEST_FINISH:
			traces := session.Finish()
			C.go_sent_metrics = C.bool(session.SentMetrics())
			C.go_request_answer(answers[traces])
		}
	}
}

// answers tell C, for its closing line, what became of the traces.
var answers = map[live.TraceExport]C.int{
	live.NotWanted:  C.OUTCOME_DONE,
	live.Exported:   C.OUTCOME_EXPORTED,
	live.Incomplete: C.OUTCOME_WARNED,
}

// startSession begins to follow the journal, and tells C what is being exported.
func startSession() *live.Session {
	session := live.Start(live.Config{
		Journal:      C.GoString(C.file_path()),
		Now:          func() int64 { return int64(C.journal_now()) },
		MaxSpans:     int(C.settings.max_spans),
		FlushTimeout: time.Duration(C.settings.flush_timeout),
		Warn:         warn,
		ShedPages:    func() { C.go_shed_pages() },
		HoldFrom:     func(position int64) { C.ring_hold_from(C.uint64_t(position)) },
	})
	C.go_exporting = C.bool(session.Exporting())
	C.go_exporting_metrics = C.bool(session.ExportingMetrics())
	C.go_run_id = C.CString(session.RunID)
	C.go_overview = C.CString(session.Overview)
	return session
}

func warn(message string) {
	text := C.CString(message)
	defer C.free(unsafe.Pointer(text))
	C.message_enqueue(C.LOG_WARN, text)
}

// parkOnCrash gives a dying Go runtime a full pipe to write its crash report to.
// It then blocks for ever, where it would have taken the program with it.
func parkOnCrash() {
	var ends [2]int
	if unix.Pipe2(ends[:], unix.O_NONBLOCK|unix.O_CLOEXEC) != nil {
		return
	}
	_, _ = unix.FcntlInt(uintptr(ends[1]), unix.F_SETPIPE_SZ, 1) // rounded up to a page
	for filler := make([]byte, os.Getpagesize()); ; {
		if _, err := unix.Write(ends[1], filler); err != nil {
			break
		}
	}
	if unix.SetNonblock(ends[1], false) == nil {
		_ = debug.SetCrashOutput(os.NewFile(uintptr(ends[1]), "crash"), debug.CrashOptions{})
	}
}
