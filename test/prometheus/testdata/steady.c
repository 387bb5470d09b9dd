// A long job that follows orders. Before each step it reads them from the file orders.RANK:
// on how many devices to run a kernel, the bytes to copy for each, how many milliseconds to
// pause, and how many tiny updates to make. With no device it makes one last step on device 0.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RESULTS = 16 << 20 };

int main(void) {
  char name[32], *results = calloc(1, RESULTS), *input = calloc(1, RESULTS);
  snprintf(name, sizeof name, "orders.%s", getenv("PMI_RANK") ?: "0");
#pragma omp target enter data map(alloc: results[0:RESULTS])
  for (int devices = 1, bytes, pause, updates; devices;) {
    FILE *file = fopen(name, "r");
    if (!file || fscanf(file, "%d %d %d %d", &devices, &bytes, &pause, &updates) != 4) return 1;
    fclose(file);
    for (int device = 0; device < (devices ?: 1); device++) {
#pragma omp target device(device) map(to: input[0:bytes])
      input[0]++;
    }
    for (int i = 0; i < updates; i++) {
#pragma omp target update to(results[rand() % 4096:1 + rand() % 8])
    }
    usleep(pause * 1000);
  }
}
