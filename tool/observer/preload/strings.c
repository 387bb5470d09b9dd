// Functions that search or compare. The observer overlooks their wide loads, which go past what they use.
#define _GNU_SOURCE
#include <string.h>

#include "preload.h"

static void reads(const void *start, size_t bytes) { OBSERVE(READ, (uintptr_t)start, bytes); }

static size_t common_length(const char *a, const char *b, size_t most) {
  size_t length = 0;
  while (length < most && a[length] && a[length] == b[length]) length++;
  return length < most ? length + 1 : most;
}

int memcmp(const void *a, const void *b, size_t bytes) {
  reads(a, bytes);
  reads(b, bytes);
  return NEXT(memcmp)(a, b, bytes);
}

int bcmp(const void *a, const void *b, size_t bytes) { return memcmp(a, b, bytes); }

void *memchr(const void *start, int byte, size_t bytes) {
  char *found = NEXT(memchr)(start, byte, bytes);
  reads(start, found ? (size_t)(found + 1 - (const char *)start) : bytes);
  return found;
}

size_t strlen(const char *text) {
  size_t length = NEXT(strlen)(text);
  reads(text, length + 1);
  return length;
}

// The parentheses keep the macros of an older C library out.
int(strncmp)(const char *a, const char *b, size_t most) { return memcmp(a, b, common_length(a, b, most)); }

int(strcmp)(const char *a, const char *b) { return memcmp(a, b, common_length(a, b, SIZE_MAX)); }

// The C library's own versions of the rest read single bytes past a string's end, so they are not called.

// Counts the first characters of a text that are in a set, or that are not.
static size_t span(const char *text, const char *set, bool in_set) {
  size_t length = 0, members = strlen(set);
  while (text[length] && (NEXT(memchr)(set, text[length], members) != NULL) == in_set) length++;
  reads(text, length + 1);
  return length;
}

size_t(strspn)(const char *text, const char *set) { return span(text, set, true); }

size_t(strcspn)(const char *text, const char *set) { return span(text, set, false); }

char *(strpbrk)(const char *text, const char *set) {
  text += span(text, set, false);
  return *text ? (char *)text : NULL;
}

// Ends a token, and returns what follows it.
static char *cut_at(char *separator) {
  OBSERVE(WRITE, (uintptr_t)separator, 1);
  *separator = 0;
  return separator + 1;
}

char *(strsep)(char **rest, const char *separators) {
  char *token = *rest, *end = token ? (strpbrk)(token, separators) : NULL;
  *rest = end ? cut_at(end) : NULL;
  return token;
}

char *(strtok_r)(char *text, const char *separators, char **rest) {
  char *token = text ? text : *rest;
  token += span(token, separators, true);
  char *end = token + span(token, separators, false);
  *rest = *end ? cut_at(end) : end;
  return end > token ? token : NULL;
}

char *strtok(char *text, const char *separators) {
  static char *rest;
  return (strtok_r)(text, separators, &rest);
}
