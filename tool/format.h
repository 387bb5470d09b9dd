// The journal's layout, as docs/journal.md describes it. internal/journal
// declares the same for the reader.
#ifndef OMPTEL_FORMAT_H
#define OMPTEL_FORMAT_H

#include <stdint.h>

#define JOURNAL_MAGIC "\x89OMPTEL\n"
#define JOURNAL_VERSION 1u
#define CHUNK_MAGIC 0x6b63544fu // "OTck"
#define SLOT_MAGIC 0x6c73544fu  // "OTsl"
#define SUM_SEED 2166136261u    // FNV-1a
#define SUM_PRIME 16777619u

// A word that changes in place holds a multiple of this prime: one atomic add
// updates it, and a reader can still tell that it is damaged.
#define WORD_UNIT UINT64_C(65521)

enum { FLAG_UNMAPPED = 1, FLAG_EXPORT_TRIED = 2 };

struct file_header {
  char magic[8];
  uint32_t version, facts_length, facts_sum, reserved;
  uint64_t end, lost, late, flags; // multiples of WORD_UNIT
};

struct block_header {
  uint32_t magic, thread, sequence, tid;
  uint64_t base;   // time of the first record
  uint64_t commit; // payload length, and its checksum in the high half
  uint32_t header_sum, reserved;
};

enum { SLOT_CAPACITY = 32 << 10 };

struct slot {
  uint64_t busy; // while a record is being made: a time that it cannot precede
  struct block_header chunk;
  uint8_t payload[SLOT_CAPACITY];
};

enum record_type {
  RECORD_TARGET = 1,
  RECORD_SUBMIT = 2,
  RECORD_TASK = 3,
  RECORD_DATA_OP = 4, // and the next three, so that like operations compress together
  RECORD_DEPEND = 8,
  RECORD_STACK = 9,
  RECORD_PARALLEL = 10,
  RECORD_IMPLICIT = 11,
  RECORD_SWITCH = 12,
  RECORD_WAIT = 13,
  RECORD_MODULE = 14,
  RECORD_SITE = 15,
  RECORD_DEVICE = 16,
  RECORD_LOAD = 17,
  RECORD_REGISTER = 18,
  RECORD_CONTROL = 19,
  RECORD_STATE = 20,
  RECORD_JOIN = 21,
  RECORD_CONTENT = 22,
  RECORD_TRACING = 23,
  RECORD_CLOCK = 24,
  RECORD_DEVICE_OP = 25,
  RECORD_TYPES = 32,
};

enum { MAX_FIELDS = 16, RECORD_HAS_TEXT = 0x80 };
enum { STATE_FINALIZED = 1, STATE_STOPPED, STATE_CLOSED };
enum { SITE_CALL, SITE_PRAGMA, SITE_GLOBAL, SITE_NAME };
enum { REGISTERED_BY_GO = 1, REGISTERED_BY_C };

// Bits in the values that the recorder stores in a task's data.
#define TASK_INITIAL UINT64_C(1)
#define TASK_NOWAIT (UINT64_C(1) << 62)

#endif
