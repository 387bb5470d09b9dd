// Its static function has the name and the line of one in main.cpp.
#include "include/../include/layer.h"

static void same_name(int x);
void other() { same_name(1), layer::Array<int, 2>()(); }

static void same_name(int x) {
#pragma omp target map(x)
  x++;
}
