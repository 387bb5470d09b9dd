// The Go runtime inside the program: starting it, and asking it for work.
#ifndef OMPTEL_GO_H
#define OMPTEL_GO_H

#include "base.h"
#include "ompt_spec.h"

#pragma GCC visibility push(hidden)

// go_runtime.c
const char *go_why_not(void); // why Go must not be started in this process, or NULL
bool go_start(void);
void go_shed_pages(void);
void go_restore_limits(void);

// go_monitor.c
bool go_monitor_start(void);

// go_request.c
enum {
  REQUEST_NONE,
  REQUEST_REGISTER, // register the callbacks, and begin to follow the journal
  REQUEST_STORE,    // resolve the sites so far, and store them beside the journal
  REQUEST_FINISH,   // the journal is closed: export what is left
};
enum { OUTCOME_NO_ANSWER, OUTCOME_DONE, OUTCOME_EXPORTED, OUTCOME_WARNED }; // the last two are of traces
extern lookup_fn runtime_lookup; // set by C before REQUEST_REGISTER
extern bool go_exporting;        // traces; these four are set by Go before its first answer
extern bool go_exporting_metrics;
extern const char *go_run_id;
extern const char *go_overview; // words that say where the export can be seen
extern bool go_sent_metrics;    // the last values; set by Go before it answers REQUEST_FINISH

// C's side. go_request returns an outcome.
void go_request_init(void);
int go_request(int request, uint64_t timeout);

// Go's side, in serve.go.
bool go_request_expected(void); // whether go_start started this Go runtime
int go_request_next(void);
void go_request_answer(int outcome);

#pragma GCC visibility pop

#endif
