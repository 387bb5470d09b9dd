// The journal as a ring, for OMPTEL_WHEN_FULL=drop-oldest. The file is a row of equal cells, which are
// written in turn, round and round. A cell that holds a slot or the process's own records is pinned,
// and later rounds pass over it. journal_file.c calls all this under its lock.
#include <stdlib.h>
#include <string.h>

#include "journal.h"
#include "message.h"
#include "rank.h"
#include "settings.h"

enum { PERIODS_IN_A_ROUND = 16, MIN_UNPINNED = 3, MIN_CELLS = MIN_UNPINNED + 3 };
#define PINNED UINT32_MAX
#define NO_READER UINT64_MAX

READ_MOSTLY uint32_t ring_period;

static struct {
  uint64_t first_cell, cells, unpinned;
  uint64_t position;   // how many cells have been written or passed over
  uint32_t *period_of; // by cell: in which period it was written, 0 if never, or PINNED
  uint64_t in_period;  // chunks so far
  uint64_t starts[4 * PERIODS_IN_A_ROUND]; // of the latest periods
  uint64_t stalled_at; // the value of needed_from for which waiting did not help
} ring;

// Go's store, in ring_hold_from, pairs with the load in await_readers: Go has finished reading all that lies before.
static uint64_t needed_from = NO_READER;

void ring_hold_from(uint64_t position) { __atomic_store_n(&needed_from, position, __ATOMIC_RELEASE); }

static void begin_period(void) {
  ring.starts[(ring_period + 1) % COUNT(ring.starts)] = journal_now();
  ring.in_period = 0;
  __atomic_store_n(&ring_period, ring_period + 1, __ATOMIC_RELAXED); // orders no other memory
}

uint64_t ring_create(uint64_t first_cell) {
  memset(&ring, 0, sizeof ring); // in a forked child, another thread may have been changing it
  needed_from = ring.stalled_at = NO_READER;
  if (settings.when_full != WHEN_FULL_DROP_OLDEST || !settings.max_size) return 0;
  uint64_t cells = settings.max_size > first_cell ? (settings.max_size - first_cell) / CELL_SIZE : 0;
  if (cells >= MIN_CELLS) ring.period_of = calloc(cells, sizeof *ring.period_of);
  if (!ring.period_of) {
    const char *fault = cells < MIN_CELLS ? "small; give it 1MiB or more" : "large";
    message(LOG_WARN, "OMPTEL_WHEN_FULL=drop-oldest is not used: OMPTEL_MAX_SIZE is too %s", fault);
    return 0;
  }
  ring.first_cell = first_cell;
  ring.cells = ring.unpinned = cells;
  begin_period();
  return cells;
}

bool ring_can_pin(void) { return ring.unpinned > MIN_UNPINNED; }

// Waits until the live readers are past a position. One that is stuck is waited for only once.
// The wait is measured in naps, since a clock also runs while the whole process is stopped, as by Ctrl-Z.
static void await_readers(uint64_t position) {
  const uint64_t nap = MILLISECOND / 4;
  uint64_t seen = NO_READER, waited = 0;
  for (;;) {
    uint64_t from = __atomic_load_n(&needed_from, __ATOMIC_ACQUIRE);
    if (from > position || from == ring.stalled_at) return;
    if (from != seen) waited = 0;
    seen = from;
    waited += nap;
    if (waited > settings.flush_timeout) ring.stalled_at = from;
    nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
  }
}

// When a period began, as the header holds it: in microseconds, rounded up.
static uint64_t start_in_header(uint32_t period) {
  return (ring.starts[period % COUNT(ring.starts)] / 1000 + 1) * WORD_UNIT;
}

// The period after the dropped chunk's is whole, and serves readers as context: it has the begins of
// what is under way later, and each active thread's stacks and ranges. The kept part follows that one.
static void drop(struct file_header *header, uint32_t period) {
  await_readers(ring.position - ring.cells);
  while (ring_period < period + 2) begin_period();
  if (!header->kept_from && speaks_for_run())
    message(LOG_INFO, "the journal has reached OMPTEL_MAX_SIZE; from now on its oldest events are dropped");
  // The release of the header's end, which follows, publishes these too.
  __atomic_store_n(&header->kept_from, start_in_header(period + 2), __ATOMIC_RELAXED);
  __atomic_store_n(&header->whole_from, start_in_header(period + 1), __ATOMIC_RELAXED);
}

uint64_t ring_advance(struct file_header *header, bool pin) {
  ring.period_of[ring.position % ring.cells] = pin ? PINNED : ring_period;
  if (pin)
    ring.unpinned--;
  else if (++ring.in_period >= ring.unpinned / PERIODS_IN_A_ROUND)
    begin_period();
  uint32_t period;
  do {
    ring.position++;
    period = ring.period_of[ring.position % ring.cells];
  } while (period == PINNED);
  // The next cell is given up before it is written, so a kill during that write damages nothing.
  if (period) drop(header, period);
  return ring.position;
}

uint64_t ring_next_offset(void) { return ring.first_cell + ring.position % ring.cells * CELL_SIZE; }
