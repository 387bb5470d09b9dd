# Builds dist/mock-hsa. scripts/runtimes/amd runs this from the checkout's root, and sets HSA to the headers' folder.

OUT := dist/mock-hsa
HEADERS := test/hsa/Makefile $(wildcard test/hsa/*.h test/mock/*.h)
# AMD's headers dictate the parameters, and a mock needs few of them.
FLAGS = -O2 -g -Wall -Wextra -Werror -Wno-unused-parameter -fPIC -pthread -isystem "$(HSA)"
BITCODE = --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -ffreestanding -w -O2 -flto -c $< -o $@

.DELETE_ON_ERROR:
.PHONY: all
all: $(OUT)/libhsa-runtime64.so $(OUT)/devicertl.o $(OUT)/devicelibc-19.o $(OUT)/devicelibc-22.o

$(OUT)/tools.o: test/hsa/tools.cpp $(HEADERS)
	mkdir -p $(@D)
	clang-22 $(FLAGS) -c $< -o $@

# As in the real runtime, the table leads to the library's own functions, whatever a program defines.
# LLVM closes the library at the exit, when the mock still has threads.
$(OUT)/libhsa-runtime64.so.1: $(wildcard test/hsa/*.c test/mock/*.c) $(OUT)/tools.o $(HEADERS)
	clang-22 $(FLAGS) -D_GNU_SOURCE -shared -Wl,-Bsymbolic,-z,nodelete,-soname,$(@F) \
		$(filter %.c %.o,$^) -lstdc++ -o $@

$(OUT)/libhsa-runtime64.so: $(OUT)/libhsa-runtime64.so.1
	ln -sf $(<F) $@

$(OUT)/devicertl.o: test/mock/device/runtime.c test/hsa/Makefile
	mkdir -p $(@D)
	clang-22 $(BITCODE)

$(OUT)/devicelibc-%.o: test/mock/device/libc.c test/hsa/Makefile
	mkdir -p $(@D)
	clang-$* $(BITCODE)
