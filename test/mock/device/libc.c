// What the tests' kernels call in the C library, so that one program builds for the host plugin
// and for the mock driver. No kernel runs there, so these need only link; nvlink checks their types.
#include <stddef.h>

#define STUB(declaration) \
  __attribute__((weak)) declaration {}
#define MATH_1(name) STUB(double name(double x)) STUB(float name##f(float x))
#define MATH_2(name) STUB(double name(double x, double y)) STUB(float name##f(float x, float y))

STUB(int printf(const char *format, ...))
STUB(int puts(const char *text))
STUB(int usleep(unsigned microseconds))
STUB(void abort(void))
STUB(int abs(int x))
STUB(void *memcpy(void *to, const void *from, size_t bytes))
STUB(void *memset(void *to, int value, size_t bytes))
MATH_1(sqrt) MATH_1(fabs) MATH_1(floor) MATH_1(ceil) MATH_1(sin) MATH_1(cos) MATH_1(tan) MATH_1(exp) MATH_1(log)
MATH_2(fmin) MATH_2(fmax) MATH_2(fmod) MATH_2(pow)
