// Finds the rank in a launcher's variables, to decide which process prints
// messages. Readers of the journal find it by the same rule from the facts, and
// test/e2e/settings_test.go holds both to one table of cases.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

bool read_process_stat(long long pid, enum stat_field number, long long *value) {
  int saved_errno = errno;
  char line[1024], *field = NULL;
  snprintf(line, sizeof line, "/proc/%lld/stat", pid);
  FILE *stat = fopen(line, "re");
  // Field 2 is the program's name in parentheses, and may hold anything.
  if (stat && fgets(line, sizeof line, stat)) field = strrchr(line, ')');
  if (stat) fclose(stat);
  for (unsigned i = 2; field && i < number; i++) field = strchr(field + 1, ' ');
  *value = field ? strtoll(field, NULL, 10) : 0;
  errno = saved_errno;
  return field;
}

// Slurm gives a task a terminal only for srun --pty. A container may hide the
// task, and then this process's terminal has to do.
bool in_slurm_shell(void) {
  static int answer = -1; // kept, so that forked children agree with their parent
  if (answer < 0) {
    long long task = 0, terminal = 0;
    bool known = parse_integer(variable("SLURM_TASK_PID"), &task);
    if (variable("SLURM_PTY_PORT") && task != getpid() &&
        !(known && read_process_stat(task, STAT_TERMINAL, &terminal)))
      read_process_stat(getpid(), STAT_TERMINAL, &terminal);
    answer = terminal != 0;
  }
  return answer;
}

// Whether srun started this process as one of a step's tasks. A batch script
// and an interactive shell have a task number too. SLURM_PTY_PORT is set in such
// a shell, but also in the steps that are started from it.
static bool in_slurm_step(void) {
  long long step, tasks;
  if (!parse_integer(variable("SLURM_STEP_ID"), &step) || step < 0 || step >= FIRST_SPECIAL_STEP) return false;
  if (!variable("SLURM_PTY_PORT")) return true;
  const char *count = variable("SLURM_STEP_NUM_TASKS");
  return parse_integer(count ? count : variable("SLURM_NTASKS"), &tasks) && tasks > 1 && !in_slurm_shell();
}

// The innermost launcher comes first: srun may start Flux, and either may start mpirun or torchrun.
int launcher_rank(void) {
  static const char *const names[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID"};
  const char *mpi = NULL;
  for (size_t i = 0; i < COUNT(names) && !mpi; i++) mpi = variable(names[i]);
  long long rank;
  bool found = (variable("TORCHELASTIC_RUN_ID") && parse_integer(variable("RANK"), &rank)) ||
               parse_integer(mpi, &rank) ||
               (variable("FLUX_JOB_ID") && parse_integer(variable("FLUX_TASK_RANK"), &rank)) ||
               (in_slurm_step() && parse_integer(variable("SLURM_PROCID"), &rank));
  return found && rank >= 0 && rank <= MAX_RANK ? (int)rank : NO_RANK;
}
