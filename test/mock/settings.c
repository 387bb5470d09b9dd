// Reads the settings that common.h lists.
#include "common.h"

#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>

struct settings settings;

long setting(const char *name, long otherwise, long least, long most) {
  const char *text = getenv(name);
  if (!text || !*text) return otherwise;
  char *end;
  long value = strtol(text, &end, 10);
  if (*end || value < least || value > most)
    errx(2, "mock driver: %s=%s is not a number from %ld to %ld", name, text, least, most);
  return value;
}

__attribute__((constructor)) static void read_settings(void) {
  settings = (struct settings){
      .devices = setting("MOCK_DEVICES", 2, 0, MAX_DEVICES),
      .kernel_us = setting("MOCK_KERNEL_US", 1000, 0, INT_MAX),
      .mb_per_s = setting("MOCK_MB_PER_S", 1000, 1, INT_MAX),
      .touch = setting("MOCK_TOUCH", 0, 0, 1),
      .log = -1,
  };
  const char *path = getenv("MOCK_LOG");
  if (!path) return;
  settings.log = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  if (settings.log < 0) err(2, "mock driver: MOCK_LOG=%s", path);
}
