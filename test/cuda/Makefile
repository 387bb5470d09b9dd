# Builds dist/mock-cuda. scripts/mock-cuda runs this from the checkout's root, and sets CUDA.

OUT := dist/mock-cuda
HEADERS := test/cuda/Makefile $(wildcard test/cuda/*.h test/cuda/driver/*.h)
CUPTI_SOURCES := $(wildcard test/cuda/cupti*.c)
# NVIDIA's headers dictate the parameters, and a mock needs few of them.
LIBRARY = clang-22 -O2 -g -D_GNU_SOURCE -Wall -Wextra -Werror -Wno-unused-parameter -shared -fPIC -pthread \
	-isystem "$(CUDA)/targets/x86_64-linux/include" -Wl,-soname,$(@F) -o $@
BITCODE = --target=nvptx64-nvidia-cuda -march=sm_90 --cuda-feature=+ptx80 -nogpulib -ffreestanding -w -O2 -flto -c $< -o $@

.DELETE_ON_ERROR:
.PHONY: all
all: $(OUT)/libcuda.so $(OUT)/devicertl.o $(OUT)/devicelibc-19.o $(OUT)/devicelibc-22.o \
	$(if $(CUPTI_SOURCES),$(OUT)/cupti/libcupti.so.12)

# LLVM 17 looks these up without the _v2 that cuda.h adds.
RENAMED := cuDeviceTotalMem cuMemAlloc cuMemAllocHost cuMemFree cuModuleGetGlobal cuStreamDestroy \
	cuMemcpyDtoH cuMemcpyHtoD cuMemcpyDtoDAsync cuMemcpyDtoHAsync cuMemcpyHtoDAsync \
	cuDevicePrimaryCtxRelease cuDevicePrimaryCtxSetFlags

$(OUT)/libcuda.so.1: $(wildcard test/cuda/driver/*.c) $(HEADERS)
	mkdir -p $(@D)
	$(LIBRARY) $(filter %.c,$^) $(foreach name,$(RENAMED),-Xlinker --defsym=$(name)=$(name)_v2)

$(OUT)/libcuda.so: $(OUT)/libcuda.so.1
	ln -sf $(<F) $@

# It has a folder of its own, so that a test chooses whether the loader finds it.
$(OUT)/cupti/libcupti.so.12: $(CUPTI_SOURCES) $(OUT)/libcuda.so.1 $(HEADERS)
	mkdir -p $(@D)
	$(LIBRARY) $(filter %.c %.so.1,$^)

$(OUT)/devicertl.o: test/cuda/devicertl.c test/cuda/Makefile
	mkdir -p $(@D)
	clang-22 $(BITCODE)

$(OUT)/devicelibc-%.o: test/cuda/devicelibc.c test/cuda/Makefile
	mkdir -p $(@D)
	clang-$* $(BITCODE)
