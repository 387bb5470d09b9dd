// The state of each byte that is mapped, or has been. Neighbours share a cell for as long as they are used together.
#ifndef OMPTEL_OBSERVER_CELLS_H
#define OMPTEL_OBSERVER_CELLS_H

#include <pub_tool_basics.h>

enum { DEVICES = 4 }; // LLVM's host plugin has that many

typedef UInt cell;

// A cell's status.
enum {
  UNTRACKED,
  CURRENT,
  STALE,    // another place has a newer value
  DROPPED,  // a device had one, and its mapping ended or a copy overwrote it
  UNSET,    // nothing has set it on the device; or it is a copy of such a byte
  LOST,     // a copy has put this older value over a newer one
  RESTORED, // the same, by a copy to a device; a kernel that reads it shows that this was meant
  STATUS = 7,
};

// Its flags. The lower bound comes from an ideal run, which copies a byte only when a place that lacks it reads it.
enum {
  ON_DEVICE = 1 << 3,
  EXCLUSIVE = 1 << 4,  // no other place has the value, in this run or the ideal one, so a write concerns no other
  IDEAL = 1 << 5,      // in the ideal run this place has the value
  GUARDED = 1 << 6,    // a nowait region that may not have been waited for has used it
  ARRIVED = 1 << 7,    // and has brought it a new value
  IDEAL_DEVICE_0 = 1 << 8, // the host's cell keeps each device's IDEAL, which outlasts a mapping
  IDEAL_DEVICES = (IDEAL_DEVICE_0 << DEVICES) - IDEAL_DEVICE_0,
  WRITER_SHIFT = 12, // the rest is the site that wrote the value
  FLAGS = (1 << WRITER_SHIFT) - 1 - STATUS,
};
enum { MOST_SITES = 1 << (32 - WRITER_SHIFT) };

static inline UInt status_of(cell c) { return c & STATUS; }
static inline UInt writer_of(cell c) { return c >> WRITER_SHIFT; }
// Gives a cell another value. It keeps its flags, but for EXCLUSIVE.
static inline cell with_value(cell c, UInt status, UInt writer) {
  return (c & FLAGS & ~EXCLUSIVE) | status | writer << WRITER_SHIFT;
}

enum { PAGE_BITS = 12, PAGE = 1 << PAGE_BITS, LINE_BITS = 6, LINE = 1 << LINE_BITS, TABLE_BITS = 18 };

// Who last wrote in a line of the host's memory that has no cells, and between which of its bytes.
struct last_write {
  UInt writer : 32 - 2 * LINE_BITS, first : LINE_BITS, last : LINE_BITS;
};

struct page {
  cell *cells;  // never NULL
  UInt shift;   // each stands for 2^shift bytes
  cell only;    // is the one cell of a page that has no more
  struct last_write *last_writes; // one for each line, or NULL
  // What has been looked up here last. Either may have ended since, and then holds no address.
  struct array *array;
  struct mapping *mapping[DEVICES];
  UInt mappings[DEVICES]; // how many have the host's bytes in this page
};

extern struct page **page_tables[1 << TABLE_BITS];

static inline struct page *page_at(Addr address) {
  struct page **table = page_tables[address >> (PAGE_BITS + TABLE_BITS) & ((1 << TABLE_BITS) - 1)];
  return table ? table[address >> PAGE_BITS & ((1 << TABLE_BITS) - 1)] : NULL;
}

static inline SizeT in_page(Addr address, SizeT size) {
  SizeT rest = PAGE - address % PAGE;
  return size < rest ? size : rest;
}

// Returns a byte's cell, and cuts the size to the bytes after it in its page that have the same.
static inline cell cells_run(Addr address, SizeT *size) {
  const struct page *page = page_at(address);
  *size = in_page(address, *size);
  if (!page) return 0;
  SizeT offset = address % PAGE, i = offset >> page->shift, last = (offset + *size - 1) >> page->shift;
  cell c = page->cells[i];
  while (i < last && page->cells[i + 1] == c) i++;
  if (i < last) *size = ((i + 1) << page->shift) - offset;
  return c;
}

struct page *page_make(Addr address);
struct last_write *page_make_last_writes(struct page *page);
void cells_set(Addr address, SizeT size, cell value);
void cells_clear(Addr address, SizeT size); // with the last writes

#endif
