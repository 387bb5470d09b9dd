// Runs a shell by each form of exec in turn, after a call of that form that fails.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int by_form(int form, const char *path) {
  char *script = "echo $0 $1 ${WORD-inherited}", *argv[] = {"sh", "-c", script, "a", "b c", NULL};
  char *env[] = {"WORD=given", NULL};
  switch (form) {
  case 0: return execl(path, "sh", "-c", script, "a", "b c", NULL);
  case 1: return execlp(path, "sh", "-c", script, "a", "b c", NULL);
  case 2: return execle(path, "sh", "-c", script, "a", "b c", NULL, env);
  case 3: return execv(path, argv);
  case 4: return execvp(path, argv);
  case 5: return execve(path, argv, env);
  case 6: return execvpe(path, argv, env);
  }
  return fexecve(open(path, O_RDONLY), argv, env);
}

int main(void) {
  for (int form = 0; form < 8; form++) {
    int result = by_form(form, "/absent");
    printf("%d %d\n", result, errno);
    fflush(stdout);
    if (!fork()) return by_form(form, "/bin/sh");
    wait(NULL);
  }
}
