// The records that differ from what their chunk predicts. docs/dev/journal.md describes the
// encoding, and journal_writer.h has the common case, in which only a time is stored.
#include "journal_writer.h"

enum { WORD = sizeof(uint64_t), PATTERN_MAX = sizeof(struct pattern) / WORD + MAX_FIELDS };

static struct pattern *pattern_at(struct patterns *table, uint16_t place) {
  return (struct pattern *)&table->words[place];
}

void patterns_reset(struct patterns *table) {
  memset(table->by_key, 0, sizeof table->by_key);
  memset(table->by_tag, 0, sizeof table->by_tag);
  // The first stands for none: it has no record's tag, and fields of 0.
  memset(table->words, 0, PATTERN_MAX * WORD);
  table->last = pattern_at(table, 0);
  table->last->next = table->last;
  table->used = PATTERN_MAX;
  table->count = 0;
  table->latest_id = 0;
}

// A new pattern starts with the fields of the newest one that has its tag.
static uint16_t add_pattern(struct thread *t, uint32_t tag, uint64_t context, size_t count) {
  struct patterns *table = &t->patterns;
  uint16_t place = (uint16_t)table->used;
  struct pattern *p = pattern_at(table, place);
  *p = (struct pattern){.next = pattern_at(table, 0), .context = context, .tag = tag, .number = ++table->count};
  memcpy(p->fields, pattern_at(table, table->by_tag[tag])->fields, count * WORD);
  table->by_tag[tag] = place;
  table->used += (uint32_t)(sizeof *p / WORD + count);
  if (table->used + PATTERN_MAX > PATTERN_WORDS) t->capacity = 0;
  return place;
}

// Finds or makes the pattern of a record that was not predicted.
struct pattern *patterns_jump(struct thread *t, uint32_t tag, uint64_t context, size_t count) {
  struct patterns *table = &t->patterns;
  if (context == FOLLOWS) context = FOLLOWS - table->last->number;
  uint16_t *place = &table->by_key[(context * 512 + tag) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KEY_BITS)];
  struct pattern *p = pattern_at(table, *place);
  table->jumped = true;
  table->is_new = p->tag != tag || p->context != context;
  if (table->is_new) {
    *place = add_pattern(t, tag, context, count);
    p = pattern_at(table, *place);
  }
  table->last->next = p;
  return p;
}

// changed has a bit for each field that has a difference.
void encode_changes(struct thread *t, uint64_t elapsed, uint32_t changed, const uint64_t *differences, const void *text,
                    size_t length) {
  struct patterns *table = &t->patterns;
  struct cursor c = cursor_of(t);
  bool jumped = table->jumped;
  put_head(&c, elapsed << HEAD_BITS | (changed ? HEAD_CHANGED : 0) | (jumped ? HEAD_JUMPS : 0));
  if (jumped) {
    table->jumped = false;
    put_varint(&c, table->is_new ? NEW_PATTERN : table->last->number);
    if (table->is_new) put_varint(&c, table->last->tag);
  }
  if (changed) put_varint(&c, changed);
  for (; changed; changed &= changed - 1) {
    uint64_t difference = differences[__builtin_ctz(changed)];
    put_varint(&c, difference << 1 ^ (uint64_t)((int64_t)difference >> 63));
  }
  if (text) {
    put_varint(&c, length);
    for (size_t i = 0; i < length; i++) put_byte(&c, ((const uint8_t *)text)[i]);
  }
  commit(t, c);
}
