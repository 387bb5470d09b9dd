// Messages, one line each, on the program's stderr.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guard.h"
#include "message.h"

enum { MESSAGE_MAX = 4096 };

uint64_t message_level;

// What stdout and stderr were when the tool started.
static struct stat first_streams[2];

void message_init(void) {
  fstat(STDOUT_FILENO, &first_streams[0]);
  fstat(STDERR_FILENO, &first_streams[1]);
}

// A program that closes its stderr may get descriptor 2 back for a data file.
static bool stderr_is_for_messages(void) {
  struct stat now;
  if (fstat(STDERR_FILENO, &now)) return false;
  for (size_t i = 0; i < COUNT(first_streams); i++)
    if (now.st_dev == first_streams[i].st_dev && now.st_ino == first_streams[i].st_ino) return true;
  return S_ISCHR(now.st_mode);
}

void message(uint64_t level, const char *format, ...) {
  if (level > message_level) return;
  struct guard g;
  guard_enter(&g, NULL);
  char line[MESSAGE_MAX] = "omptel: ";
  size_t length = strlen(line);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(line + length, sizeof line - length - 1, format, arguments);
  va_end(arguments);
  for (; line[length]; length++)
    if ((unsigned char)line[length] < ' ') line[length] = '?';
  line[length++] = '\n';
  if (stderr_is_for_messages()) (void)!write(STDERR_FILENO, line, length);
  guard_leave(&g);
}

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static char queue[8][MESSAGE_MAX];
static size_t queued;

void message_enqueue(uint64_t level, const char *text) {
  pthread_mutex_lock(&queue_lock);
  if (level <= message_level && queued < COUNT(queue))
    snprintf(queue[queued++], MESSAGE_MAX, "%s", text);
  pthread_mutex_unlock(&queue_lock);
}

void message_print_queue(void) {
  pthread_mutex_lock(&queue_lock);
  for (size_t i = 0; i < queued; i++) message(LOG_ERROR, "%s", queue[i]);
  queued = 0;
  pthread_mutex_unlock(&queue_lock);
}

const char *shell_word(const char *text, char *out, size_t size) {
  const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
  if (!text[strspn(text, plain)]) return text;
  char *at = out;
  *at++ = '\'';
  for (; *text && at + 6 < out + size; text++) {
    if (*text == '\'') at = stpcpy(at, "'\\'");
    *at++ = *text;
  }
  strcpy(at, "'");
  return out;
}
