// How the wrappers in names.c tell globals.c of a program or library that has device code.
#ifndef OMPTEL_NAMES_GLOBALS_H
#define OMPTEL_NAMES_GLOBALS_H

#include <stdbool.h>

#include "../names_shim.h"

struct library;
__attribute__((visibility("hidden"))) void note_library(const struct library *library, bool loaded);

#endif
