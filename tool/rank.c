// Finds the rank in a launcher's variables, to decide which process prints
// messages. Readers of the journal find it by the same rule from the facts, and
// test/e2e/settings_test.go holds both to one table of cases.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "rank.h"

enum { MAX_RANK = 1 << 24 };
// Slurm numbers its batch, extern and interactive steps from here up.
#define FIRST_SPECIAL_STEP 0xfffffff0LL

// A variable's value, or NULL if it is unset or empty.
static const char *variable(const char *name) {
  const char *text = getenv(name);
  return text && *text ? text : NULL;
}

static bool parse_integer(const char *text, long long *value) {
  if (!text) return false;
  int saved_errno = errno;
  char *end;
  errno = 0;
  *value = strtoll(text, &end, 10);
  bool valid = !errno && end != text && !end[strspn(end, " \t\n\v\f\r")];
  errno = saved_errno;
  return valid;
}

// Whether srun started this process as one of a step's tasks. A batch script
// and an interactive shell have a task number too.
static bool in_slurm_step(void) {
  long long step;
  return parse_integer(variable("SLURM_STEP_ID"), &step) && step >= 0 && step < FIRST_SPECIAL_STEP &&
         !variable("SLURM_PTY_PORT");
}

int launcher_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"};
  const char *text = NULL;
  for (size_t i = 0; i < COUNT(names) && !text; i++) text = variable(names[i]);
  long long rank;
  bool found = parse_integer(text, &rank) ||
               (in_slurm_step() && parse_integer(variable("SLURM_PROCID"), &rank));
  return found && rank >= 0 && rank <= MAX_RANK ? (int)rank : NO_RANK;
}
