// The pages of cells, and their memory.
#include "observer.h"

struct page **page_tables[1 << TABLE_BITS];

// Memory of each size that a page's cells can have. It is used again, and never given back.
static void *spares[PAGE_BITS];
enum { LAST_WRITES_SHIFT = LINE_BITS }; // the last writes take as much as cells of a line each

static SizeT bytes_of_cells(UInt shift) { return sizeof(cell) * PAGE >> shift; }

static void *take(UInt shift) {
  void *memory = spares[shift];
  if (!memory) return VG_(perm_malloc)(bytes_of_cells(shift), sizeof(void *));
  spares[shift] = *(void **)memory;
  return memory;
}

static void give_back(void *memory, UInt shift) {
  *(void **)memory = spares[shift];
  spares[shift] = memory;
}

struct page *page_make(Addr address) {
  struct page ***table = &page_tables[address >> (PAGE_BITS + TABLE_BITS) & ((1 << TABLE_BITS) - 1)];
  if (!*table) *table = VG_(calloc)("omptel", 1 << TABLE_BITS, sizeof **table);
  struct page **page = &(*table)[address >> PAGE_BITS & ((1 << TABLE_BITS) - 1)];
  if (!*page) {
    *page = VG_(perm_malloc)(sizeof **page, sizeof(void *));
    **page = (struct page){.cells = &(*page)->only, .shift = PAGE_BITS};
  }
  return *page;
}

struct last_write *page_make_last_writes(struct page *page) {
  page->last_writes = VG_(memset)(take(LAST_WRITES_SHIFT), 0, bytes_of_cells(LAST_WRITES_SHIFT));
  return page->last_writes;
}

static void replace_cells(struct page *page, cell *cells, UInt shift) {
  if (page->shift < PAGE_BITS) give_back(page->cells, page->shift);
  page->cells = cells;
  page->shift = shift;
}

static void refine(struct page *page, UInt shift) {
  cell *finer = take(shift);
  for (SizeT i = 0; i < (SizeT)PAGE >> shift; i++) finer[i] = page->cells[i >> (page->shift - shift)];
  replace_cells(page, finer, shift);
}

static void set_in_page(struct page *page, SizeT offset, SizeT size, cell value) {
  if (size == PAGE) {
    replace_cells(page, &page->only, PAGE_BITS);
  } else if (UNLIKELY((offset | size) & ((1u << page->shift) - 1))) {
    if (page->shift == PAGE_BITS && page->only == value) return;
    refine(page, (UInt)__builtin_ctzl(offset | size));
  }
  for (SizeT i = offset >> page->shift; i < (offset + size) >> page->shift; i++) page->cells[i] = value;
}

void cells_set(Addr address, SizeT size, cell value) {
  for (SizeT part; size; address += part, size -= part) {
    part = in_page(address, size);
    set_in_page(page_at(address) ?: page_make(address), address % PAGE, part, value);
  }
}

static void clear_last_writes(struct page *page, SizeT offset, SizeT size) {
  if (size == PAGE) {
    give_back(page->last_writes, LAST_WRITES_SHIFT);
    page->last_writes = NULL;
    return;
  }
  for (SizeT line = offset >> LINE_BITS; line <= (offset + size - 1) >> LINE_BITS; line++) {
    SizeT written = line << LINE_BITS | page->last_writes[line].last;
    if (written - offset < size) page->last_writes[line].writer = 0;
  }
}

void cells_clear(Addr address, SizeT size) {
  for (SizeT part; size; address += part, size -= part) {
    part = in_page(address, size);
    struct page *page = page_at(address);
    SizeT untracked = part;
    if (cells_run(address, &untracked) || untracked < part) set_in_page(page, address % PAGE, part, 0);
    if (page && page->last_writes) clear_last_writes(page, address % PAGE, part);
  }
}
