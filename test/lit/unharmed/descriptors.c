// RUN: %clang -g -I%inputs %s -o %t
// RUN: rm -rf %t.dir && mkdir %t.dir && unharmed %t %t REUSE %t.dir | FileCheck %s --check-prefix=REUSE
// RUN: omptel report --format json %t.full | FileCheck %s --check-prefix=WHOLE
// RUN: for name in NUMBERS PIPE ERRNO; do unharmed %t %t $name | FileCheck %s --check-prefix=$name || exit 1; done
// RUN: (ulimit -Sn 256 && unharmed %t %t LIMIT) | FileCheck %s --check-prefix=LIMIT
// The default folder is where the program started, not where it went.
// RUN: cd %t.dir && rm -rf * && mkdir away && env OMP_TOOL_LIBRARIES=%library %t REUSE away && omptel report omptel-traces
#include "cases.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
  // Every number but stdout's, the journal's and stderr's among them, becomes a data file.
  // REUSE: size 0
  // WHOLE: "complete": true
  // WHOLE: "lost_events": 0
  // WHOLE: "regions": 20001
  CASE("REUSE") {
    offload(1);
    if (chdir(argv[2])) return 1;
    int data = open("data", O_RDWR | O_CREAT, 0666);
    for (int fd = 0; fd < 1020; fd++)
      if (fd != STDOUT_FILENO && fd != data) dup2(data, fd);
    offload(20000);
    struct stat file;
    fstat(data, &file);
    printf("size %ld\n", (long)file.st_size);
  }
  // NUMBERS: status 0
  CASE("NUMBERS") {
    offload(1);
    for (int i = 0; i < 20; i++) printf("%d\n", open("/dev/null", O_RDONLY));
  }
  // The closing line goes to a pipe that nobody reads.
  // PIPE: status 0
  CASE("PIPE") {
    int ends[2];
    if (argc == 2) {
      if (pipe(ends)) return 1;
      close(ends[0]);
      dup2(ends[1], STDERR_FILENO);
      execl(argv[0], argv[0], "PIPE", "again", NULL);
    }
    offload(1);
  }
  // ERRNO: kept 20000
  CASE("ERRNO") {
    int kept = 0;
    offload(1);
    for (int i = 0; i < 20000; i++) {
      errno = EDOM;
      offload(1);
      kept += errno == EDOM;
    }
    printf("kept %d\n", kept);
  }
  // LIMIT: 256
  CASE("LIMIT") return offload(1) && system("ulimit -n");
}
