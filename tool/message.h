// Messages, one line each, on the program's stderr.
#ifndef OMPTEL_MESSAGE_H
#define OMPTEL_MESSAGE_H

#include "base.h"

#pragma GCC visibility push(hidden)

enum { LOG_OFF, LOG_ERROR, LOG_WARN, LOG_INFO, LOG_DEBUG };
extern uint64_t message_level; // OMPTEL_LOG; messages above it are dropped

void message_init(void);
void message(uint64_t level, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Go's threads have no stderr, so their messages wait in a queue for a C thread.
void message_enqueue(uint64_t level, const char *text);
void message_print_queue(void);

// Quotes text for a command that the user will paste into a shell. Returns text or out.
const char *shell_word(const char *text, char *out, size_t size);

#pragma GCC visibility pop

#endif
