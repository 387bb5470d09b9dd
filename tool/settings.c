// The OMPTEL_ variables. They are read here and not in Go because record mode
// never starts Go. No floating point: the program may have traps enabled.
//
// The command reads a few of them too, in internal/settings.
// test/e2e/settings_test.go holds both readers to one table of cases.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "message.h"
#include "names_shim.h"
#include "observer_requests.h"
#include "settings.h"

READ_MOSTLY struct settings settings;

// A word or unit, and what it stands for. A list ends with a NULL text.
struct word {
  const char *text;
  uint64_t value;
};

enum { AUTO = 2 };
static const struct word switches_or_auto[] = {{"auto", AUTO}, {"1", 1},   {"true", 1}, {"on", 1},
                                               {"yes", 1},     {"0", 0},   {"false", 0}, {"off", 0},
                                               {"no", 0},      {NULL, 0}};
static const struct word modes[] = {{"full", MODE_FULL}, {"record", MODE_RECORD}, {NULL, 0}};
static const struct word full_journals[] = {{"stop", WHEN_FULL_STOP},
                                            {"drop-oldest", WHEN_FULL_DROP_OLDEST},
                                            {"drop_oldest", WHEN_FULL_DROP_OLDEST},
                                            {NULL, 0}};
static const struct word levels[] = {{"off", LOG_OFF},   {"error", LOG_ERROR}, {"warn", LOG_WARN},
                                     {"warning", LOG_WARN}, {"info", LOG_INFO}, {"debug", LOG_DEBUG},
                                     {NULL, 0}};
static const struct word counts[] = {{"", 1},           {"k", 1000},          {"m", 1000000},
                                     {"g", 1000000000}, {"t", 1000000000000}, {NULL, 0}};
static const struct word durations[] = {
    {"", SECOND},       {"ms", MILLISECOND},  {"s", SECOND},        {"sec", SECOND},
    {"m", 60 * SECOND}, {"min", 60 * SECOND}, {"h", 3600 * SECOND}, {NULL, 0}};
static const struct word sizes[] = {
    {"", 1},           {"b", 1},           {"k", 1 << 10},       {"kib", 1 << 10},
    {"kb", 1000},      {"m", 1 << 20},     {"mib", 1 << 20},     {"mb", 1000000},
    {"g", 1 << 30},    {"gib", 1 << 30},   {"gb", 1000000000},   {"t", 1ull << 40},
    {"tib", 1ull << 40}, {"tb", 1000000000000}, {NULL, 0}};

static bool parse_word(const char *text, const struct word *words, uint64_t *value) {
  for (; words->text; words++) {
    if (strcasecmp(text, words->text)) continue;
    *value = words->value;
    return true;
  }
  return false;
}

// A number is at most 19 digits with an optional point, and then a unit.
static bool parse_number(const char *text, const struct word *units, uint64_t *value) {
  unsigned __int128 number = 0;
  uint64_t divisor = 1, unit;
  int digits = 0;
  for (bool fraction = false;; text++) {
    if (*text == '.' && !fraction) {
      fraction = true;
      continue;
    }
    if (*text < '0' || *text > '9' || digits == 19) break;
    number = number * 10 + (unsigned)(*text - '0');
    divisor *= fraction ? 10 : 1;
    digits++;
  }
  if (!digits || !parse_word(text + strspn(text, " \t"), units, &unit)) return false;
  number = number * unit / divisor;
  if (number > INT64_MAX / 2) return false;
  *value = (uint64_t)number;
  return true;
}

#define SWITCH parse_word, switches_or_auto + 1, "1 or 0"

static const struct variable {
  const char *name, *fallback;
  uint64_t *value;
  bool (*parse)(const char *, const struct word *, uint64_t *);
  const struct word *words;
  const char *expected;
} variables[] = {
    // The log level comes first, since it governs the warnings about the others.
    {"OMPTEL_LOG", "info", &message_level, parse_word, levels, "off, error, warn, info or debug"},
    {"OMPTEL_MODE", "full", &settings.mode, parse_word, modes, "full or record"},
    {"OMPTEL_MAX_SIZE", "8GiB", &settings.max_size, parse_number, sizes, "a size such as 2GiB"},
    {"OMPTEL_WHEN_FULL", "stop", &settings.when_full, parse_word, full_journals, "stop or drop-oldest"},
    {"OMPTEL_MAX_SPANS", "50000", &settings.max_spans, parse_number, counts, "a count"},
    {"OMPTEL_FLUSH_TIMEOUT", "5s", &settings.flush_timeout, parse_number, durations,
     "a time such as 500ms"},
    {"OMPTEL_STACKS", "0", &settings.stacks, SWITCH},
    {"OMPTEL_HOST", "0", &settings.host, SWITCH},
    {"OMPTEL_HASH", "0", &settings.hash, SWITCH},
    {"OMPTEL_CHECK", "0", &settings.check, SWITCH},
    {"OMPTEL_DEVICE_TRACING", "auto", &settings.device_tracing, parse_word, switches_or_auto,
     "1, 0 or auto"},
    {"OMPTEL_START_PAUSED", "0", &settings.start_paused, SWITCH},
    {"OMPTEL_EMI", "1", &settings.emi, SWITCH},
    {"OMPTEL_CYCLE_COUNTER", "1", &settings.cycle_counter, SWITCH},
    {"OMPTEL_ARGS", "0", &settings.args, SWITCH},
    {.name = "OMPTEL_CUPTI"},
    {.name = "OMPTEL_OBSERVER"}, // these four are for tool/names/restart.c
    {.name = "OMPTEL_OBSERVE_ALL"},
    {.name = "OMPTEL_OBSERVE_FOR_FIX"},
    {.name = "OMPTEL_OBSERVED_AS"},
    {.name = "OMPTEL_OUTPUT"},
    {.name = "OMPTEL_RUN_ID"},
    {.name = "OMPTEL_STARTED_BY"},
    {.name = "OMPTEL_TEST"},
    {.name = "OMPTEL_UI"},   // read by Go
    {.name = "OMPTEL_ROOT"}, // set by the modulefile
};

// A copy of a variable's value without the spaces around it, or NULL if that is empty.
static char *trimmed_value(const char *name) {
  const char *spaces = " \t\r\n", *text = getenv(name);
  if (!text) return NULL;
  text += strspn(text, spaces);
  size_t length = strlen(text);
  while (length && strchr(spaces, text[length - 1])) length--;
  return length ? strndup(text, length) : NULL;
}

enum { NAME_LIMIT = 64 };

static size_t edit_distance(const char *a, const char *b) {
  size_t row[NAME_LIMIT], n = strlen(b);
  for (size_t j = 0; j <= n; j++) row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= n; j++) {
      size_t best = diagonal + (strncasecmp(a, b + j - 1, 1) != 0);
      if (row[j] + 1 < best) best = row[j] + 1;
      if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
      diagonal = row[j];
      row[j] = best;
    }
  }
  return row[n];
}

static void check_name(const char *entry) {
  char name[NAME_LIMIT];
  snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
  const char *nearest = variables[0].name;
  for (size_t i = 0; i < COUNT(variables); i++) {
    if (!strcmp(name, variables[i].name)) return;
    if (edit_distance(name, variables[i].name) < edit_distance(name, nearest))
      nearest = variables[i].name;
  }
  message(LOG_WARN, "%s is not a setting; did you mean %s?", name, nearest);
}

// A path is made absolute at once, because the program may change its folder.
static const char *absolute(const char *path) {
  char *here = path[0] == '/' ? NULL : getcwd(NULL, 0), *joined;
  if (!here || asprintf(&joined, "%s/%s", here, path) < 0) joined = NULL;
  free(here);
  return joined ? joined : path;
}

// A name without a slash is left for the loader to find.
static void load_cupti(void) {
  char *text = trimmed_value("OMPTEL_CUPTI");
  settings.cupti = AUTO;
  if (text && !parse_word(text, switches_or_auto, &settings.cupti))
    settings.cupti_path = strchr(text, '/') ? absolute(text) : text;
  if (text != settings.cupti_path) free(text);
}

static void load_output(void) {
  char *given = trimmed_value("OMPTEL_OUTPUT");
  settings.output = absolute(given ? given : "omptel-traces");
  if (given != settings.output) free(given);
}

void settings_load(void) {
  for (const struct variable *v = variables; v < variables + COUNT(variables); v++) {
    if (!v->value) continue;
    v->parse(v->fallback, v->words, v->value);
    char *text = trimmed_value(v->name);
    if (text && !v->parse(text, v->words, v->value))
      message(LOG_WARN, "%s=%s is not %s; using %s", v->name, text, v->expected, v->fallback);
    free(text);
  }
  if (settings.check) settings.hash = settings.stacks = 1;
  settings.accesses = getenv("OMPTEL_OBSERVER");
  settings.observed = omptel_request && omptel_item_at;
  if (settings.observed) {
    settings.check = false;
    settings.mode = MODE_RECORD; // Go would be slow under Valgrind, and its accesses are not the program's
  }
  if (!settings.device_tracing) settings.device_tracing_off_by = "OMPTEL_DEVICE_TRACING=0";
  // Device tracing needs a thread, and record mode promises to add none.
  if (settings.device_tracing == AUTO && settings.mode == MODE_RECORD)
    settings.device_tracing_off_by = "OMPTEL_MODE=record";
  settings.device_tracing = !settings.device_tracing_off_by;
  load_cupti();
  load_output();
  message(LOG_DEBUG, "flush_timeout is %" PRIu64 " ns", settings.flush_timeout);
  for (char **entry = environ; entry && *entry; entry++)
    if (!strncmp(*entry, "OMPTEL_", strlen("OMPTEL_"))) check_name(*entry);
}
