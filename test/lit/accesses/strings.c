// String functions read a string, and not the stale bytes just past its end.
// RUN: %clang -g -fno-builtin %s -o %t && %observe %t && marked %t.trace %s
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct record {
  char text[11], work[53];
};

// Only the device has the newest work.
static struct record *fresh(void) {
  struct record *r = calloc(1, sizeof *r);
  strcpy(r->text, "12.5 ab,,c");
#pragma omp target map(to : r[0 : 1])
  for (int i = 0; i < 52; i++) r->work[i] = 'x';
  return r;
}

int main(void) {
  const char *many = "0123456789. abc,ABCDEFGH"; // for over 16, x86-64 takes another path
  char *text = fresh()->text, *rest;
  double number;
  assert(strlen(text) == 10 && rawmemchr(text, 0) == text + 10 && strcoll(text, "2") < 0);
  assert(sscanf(text, "%lf", &number) == 1 && printf("%s\n", text) == 11);
  assert(strspn(text, many) == 10 && strspn(text, "21") == 2 && strcspn(text, "z") == 10 && strcspn(text, ",") == 7);
  assert(!strpbrk(text, "z") && strpbrk(text, "ba") == text + 5);
  assert(!strcmp(strtok(text, " ,"), "12.5") && !strcmp(strtok(NULL, ","), "ab") && !strcmp(strtok(NULL, ","), "c"));
  assert(!strtok(NULL, ","));
  rest = fresh()->text;
  assert(!strcmp(strsep(&rest, ","), "12.5 ab") && !*strsep(&rest, ",") && *strsep(&rest, ",") == 'c' && !rest);

  char message[13] = "hello";
  size_t length;
#pragma omp target map(to : message) map(from : length)
  length = strlen(message);
  assert(length == 5);

  length = strlen(fresh()->work);      // WRONG stale_host_data r
  length += strspn(fresh()->work, "x"); // WRONG stale_host_data r
  return (int)length;
}
