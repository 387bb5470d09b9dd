// The facts at the head of a journal: key=value strings, each ended by a NUL.
// C copies them and internal/model interprets them.
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "exit_shim.h"
#include "free_shim.h"
#include "journal.h"
#include "mpi_shim.h"
#include "names_shim.h"
#include "rank.h"
#include "settings.h"

enum { VALUE_MAX = 8192 };

// Only these are copied: a journal must never hold a header or a credential.
static const char *const kept_variables[] = {
    "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID",
    "OMPTEL_RUN_ID", "OMPTEL_STARTED_BY", "OMPTEL_TEST",
    "OTEL_SERVICE_NAME", "OTEL_RESOURCE_ATTRIBUTES", "TRACEPARENT", "TRACESTATE",
    // Launchers and batch systems.
    "OMPI_COMM_WORLD_SIZE", "OMPI_MCA_ess_base_jobid", "PMI_SIZE", "PMIX_NAMESPACE", "PALS_APID",
    "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", "SLURM_PTY_PORT",
    "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "FLUX_JOB_ID_PATH", "FLUX_JOB_SIZE", "FLUX_TASK_RANK",
    "SLURM_RESTART_COUNT", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_MCA_orte_hnp_uri", "PMIX_SERVER_URI2",
    "TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "TORCHELASTIC_ERROR_FILE",
    "RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT",
    // Which devices a rank's numbers stand for.
    "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ZE_AFFINITY_MASK",
    // How LLVM's AMDGPU plugin maps and copies.
    "HSA_XNACK", "OMPX_APU_MAPS", "LIBOMPTARGET_AMDGPU_MAX_ASYNC_COPY_BYTES",
    // CI systems. GitLab's CI_REPOSITORY_URL holds a token.
    "GITHUB_WORKFLOW", "GITHUB_RUN_ID", "GITHUB_JOB", "GITHUB_SHA", "GITHUB_REF_NAME",
    "GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "CI_PIPELINE_NAME", "CI_PIPELINE_ID", "CI_PIPELINE_URL",
    "CI_JOB_NAME", "CI_COMMIT_SHA", "CI_COMMIT_REF_NAME", "CI_PROJECT_URL", "CI_PROJECT_PATH",
    "GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME",
};

static char executable[PATH_MAX], runtime_version[256];
static unsigned openmp_version;
// The process that loaded the tool. Forked children inherit these, and so share its run.
static long origin_pid;
static uint64_t origin_start;
static char origin_nonce[7], launcher[48], pid_space[96];

// Names the process that started this rank by its pid and start time. With
// MPICH that is the other end of the PMI socket, even through a wrapper script.
static void find_launcher(void) {
  const char *socket = getenv("PMI_FD");
  struct ucred peer;
  socklen_t size = sizeof peer;
  if (!socket || getsockopt(atoi(socket), SOL_SOCKET, SO_PEERCRED, &peer, &size) || !peer.pid)
    peer.pid = getppid();
  long long start;
  read_process_stat(peer.pid, STAT_START_TIME, &start);
  snprintf(launcher, sizeof launcher, "%d-%lld", peer.pid, start);
}

// Names the container or machine in which pids are unique: by the boot, the pid
// namespace, and the start of its first process, since a namespace's number is used again.
static void find_pid_space(void) {
  char boot[37] = "";
  FILE *in = fopen("/proc/sys/kernel/random/boot_id", "re");
  if (in && !fgets(boot, sizeof boot, in)) *boot = 0;
  if (in) fclose(in);
  struct stat namespace;
  if (stat("/proc/self/ns/pid", &namespace)) namespace.st_ino = 0;
  long long start;
  read_process_stat(1, STAT_START_TIME, &start);
  snprintf(pid_space, sizeof pid_space, "%s-%ju-%lld", boot, (uintmax_t)namespace.st_ino, start);
}

// Host name, pid and time can all be the same in two containers.
static void make_nonce(void) {
  FILE *in = fopen("/proc/sys/kernel/random/uuid", "re");
  if (!in || !fgets(origin_nonce, sizeof origin_nonce, in))
    snprintf(origin_nonce, sizeof origin_nonce, "%06x", (unsigned)(clock_origin_wall & 0xffffff));
  if (in) fclose(in);
}

// The libomp in use, if libomptarget could not open it as libomp.so to reach the tool.
static char unlinked_libomp[PATH_MAX];

static int note_runtime(struct dl_phdr_info *module, size_t size UNUSED, void *offloads) {
  if (strstr(module->dlpi_name, "/libomptarget.so")) *(bool *)offloads = true;
  if (strstr(module->dlpi_name, "/libomp.so."))
    snprintf(unlinked_libomp, sizeof unlinked_libomp, "%s", module->dlpi_name);
  return 0;
}

static void find_unlinked_libomp(void) {
  bool offloads = false;
  dl_iterate_phdr(note_runtime, &offloads);
  void *linked = offloads && *unlinked_libomp ? dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (linked) dlclose(linked);
  if (linked || !offloads) *unlinked_libomp = 0;
}

void facts_init(const char *runtime, unsigned version) {
  snprintf(runtime_version, sizeof runtime_version, "%s", runtime ? runtime : "");
  openmp_version = version;
  find_unlinked_libomp();
  if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0)
    snprintf(executable, sizeof executable, "%s", program_invocation_name);
}

const char *program_name(void) {
  const char *slash = strrchr(executable, '/');
  return slash ? slash + 1 : executable;
}

static void put_text(FILE *out, const char *key, const char *value) {
  if (value && *value) fprintf(out, "%s=%.*s%c", key, VALUE_MAX, value, 0);
}

static void put_number(FILE *out, const char *key, uint64_t value) {
  fprintf(out, "%s=%" PRIu64 "%c", key, value, 0);
}

static void put_arguments(FILE *out) {
  FILE *in = fopen("/proc/self/cmdline", "re");
  if (!in) return;
  char *argument = NULL;
  size_t size = 0;
  while (ftell(out) < 64 * VALUE_MAX && getdelim(&argument, &size, 0, in) > 0)
    fprintf(out, "arg=%.*s%c", VALUE_MAX, argument, 0);
  free(argument);
  fclose(in);
}

char *facts_render(const char *path, size_t *length) {
  if (!origin_pid) {
    origin_pid = getpid();
    make_nonce();
    find_pid_space();
    if (launcher_rank() != NO_RANK) find_launcher();
    origin_start = clock_origin_wall;
  }
  char *text = NULL, host[HOST_NAME_MAX + 1] = "";
  FILE *out = open_memstream(&text, length);
  if (!out) return NULL;
  gethostname(host, sizeof host - 1);
  put_text(out, "executable", executable);
  put_text(out, "host", host);
  put_number(out, "pid", (uint64_t)getpid());
  put_number(out, "parent_pid", (uint64_t)getppid());
  put_number(out, "start", clock_origin_wall);
  put_number(out, "origin_pid", (uint64_t)origin_pid);
  put_number(out, "origin_start", origin_start);
  put_text(out, "origin_nonce", origin_nonce);
  put_text(out, "launcher", launcher);
  put_text(out, "pid_space", pid_space);
  if (getenv("SLURM_PTY_PORT")) put_number(out, "slurm_shell", in_slurm_shell());
  put_text(out, "runtime", runtime_version);
  put_text(out, "unlinked_libomp", unlinked_libomp);
  put_number(out, "openmp", openmp_version);
  put_number(out, "hash", settings.hash);
  put_number(out, "max_spans", settings.max_spans);
  put_number(out, "host_constructs", settings.host);
  put_text(out, "journal", path);
  put_number(out, "names", omptel_items != NULL);
  put_number(out, "declarations", omptel_watch_globals != NULL);
  put_number(out, "exit_shim", omptel_watch_exit != NULL);
  if (settings.check || settings.observed) put_text(out, "check", omptel_item_at ? "on" : "no_shim");
  if (settings.check) put_number(out, "free_shim", omptel_watch_free != NULL);
  if (omptel_watch_mpi) put_number(out, "mpi", 1);
  if (settings.accesses)
    put_text(out, "accesses", settings.observed ? "on" : omptel_why_unobserved ? omptel_why_unobserved() : "no_shim");
  put_text(out, "device_tracing_off_by", settings.device_tracing_off_by);
  for (size_t i = 0; i < COUNT(kept_variables); i++)
    put_text(out, kept_variables[i], getenv(kept_variables[i]));
  if (settings.args) put_arguments(out);
  fclose(out);
  return text;
}
