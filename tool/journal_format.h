// The journal's layout, as docs/dev/journal.md describes it. internal/journal
// declares the same for the reader.
#ifndef OMPTEL_JOURNAL_FORMAT_H
#define OMPTEL_JOURNAL_FORMAT_H

#include <errno.h>
#include <stdint.h>

#define JOURNAL_MAGIC "\x89OMPTEL\n"
#define JOURNAL_VERSION 2u
#define RING_VERSION 3u // see journal_ring.c
#define CHUNK_MAGIC 0x6b63544fu // "OTck"
#define SLOT_MAGIC 0x6c73544fu  // "OTsl"
#define SUM_SEED 2166136261u    // FNV-1a
#define SUM_PRIME 16777619u

// A word that changes in place holds a multiple of this prime: one atomic add
// updates it, and a reader can still tell that it is damaged.
#define WORD_UNIT UINT64_C(65521)

// With FLAG_EXITED, the flags also hold the process's exit status. FLAG_REPLACED says that it called exec.
enum { FLAG_UNMAPPED = 1, FLAG_EXPORT_TRIED = 2, FLAG_EXPORTED = 4, FLAG_EXITED = 8, FLAG_REPLACED = 16 };
enum { STATUS_SHIFT = 8 };

#define PROCESS_LOCK_BYTE (INT64_C(1) << 62)
#define FAMILY_LOCK_BYTE (PROCESS_LOCK_BYTE + 1)

// Why recording stopped, where the file was truncated or a mapped page could not be written.
#define ERROR_PAGE_GONE EFAULT

struct file_header {
  char magic[8];
  uint32_t version, facts_length, facts_sum, reserved;
  uint64_t end, lost, late, flags; // multiples of WORD_UNIT
  // Only a ring has these, which are such multiples too. The times are in microseconds.
  uint64_t cells, whole_from, kept_from;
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

enum { CELL_SIZE = sizeof(struct block_header) + sizeof(struct slot) }; // in a ring

// Limits of the encoding. journal_records.h has the types and their fields.
enum { RECORD_TYPES = 64, MAX_FIELDS = 16 };

// The flags below a record's time, the parts of a pattern's tag, and the number that announces one.
enum { HEAD_JUMPS = 1, HEAD_CHANGED = 2, HEAD_BITS = 2 };
enum { TAG_HAS_TEXT = 4, TAG_TYPE_SHIFT = 3, NEW_PATTERN = 0 };

// The endpoint of a record that marks a moment. The others are OMPT's.
enum { INSTANT = 0 };

// Bits in the values that the recorder stores in a task's data.
#define TASK_INITIAL UINT64_C(1)
#define TASK_NOWAIT (UINT64_C(1) << 62)
#define TASK_INHERITS (UINT64_C(1) << 39) // it has no id, and the rest says in which range it lies; see range.h
#define RANGE_ID (UINT64_C(1) << 38)      // set in the id of a range

// The id of whatever begins during a pause. Nothing with this id is recorded.
#define SKIPPED UINT64_MAX

#endif
