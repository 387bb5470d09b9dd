// Device times from the HSA runtime's profiling: the real AMDGPU plugin over the mock runtime.
// RUN: %amdcc -g %s -o %t
// DEFINE: %{run} = rm -f %t.log && %trace LD_LIBRARY_PATH=%hsa MOCK_LOG=%t.log MOCK_KERNEL_US=3000 MOCK_TOUCH=1
// DEFINE: %{times} = mock-times %t.trace %t.log

// Four regions each make four copies and a kernel, on two devices. The plugin stages the
// small copies and uses their signals again. It gives each large one a signal that it then destroys.
// RUN: %{run} %t
// RUN: %{times} | FileCheck %s --check-prefix=ALL
// LLVM 22 adds a copy to each device when it loads the image.
// ALL: {{^(16|18)}} copy by device, 4 kernel by device.
// RUN: %dump -v 2>&1 | FileCheck %s --check-prefix=SPANS --implicit-check-not=warning --implicit-check-not=launch_only
// SPANS: kernel {{.*}} timing=device {{.*}} teams.granted=7 threads.granted=64
// RUN: %report -f json | FileCheck %s --check-prefix=JSON
// JSON: "hsa": {
// JSON-NEXT: "used": true
// The copies take 0.5 ms and 1.5 ms.
// JSON: "kernel_time_ns": {{(1199|1200)[0-9]{4},}}
// JSON: "kernels_launch_only": 0,
// RUN: %report | FileCheck %s --check-prefix=TEXT --implicit-check-not=launch
// TEXT: copies from device 8 8 ms 7.6 MiB 94{{.}} MiB/s
// RUN: omptel export -f perfetto %t.trace | FileCheck %s --check-prefix=LANES
// LANES-DAG: device 0 kernels
// LANES-DAG: device 1 copies

// A queue of two packets wraps around at each launch.
// RUN: for setting in OMPTEL_EMI=0 LIBOMPTARGET_AMDGPU_HSA_QUEUE_SIZE=2 LIBOMPTARGET_AMDGPU_HSA_QUEUE_BUSY_TRACKING=0 \
// RUN:   'OMPTEL_MODE=record OMPTEL_DEVICE_TRACING=1'; do \
// RUN:   %{run} $setting %t && %{times} | FileCheck %s --check-prefix=ALL || exit 1; done

// HSA reports no error for a kernel that was not profiled, and gives the times of its signal's earlier copy.
// RUN: %{run} MOCK_HSA_FAULT=no_stamps %t && (%{times} && %report) 2>&1 | FileCheck %s --check-prefix=STALE
// STALE: copy by device, 4 kernel by host.
// STALE-DAG: 4 device records were without times
// STALE-DAG: The device gave no times for 4 kernels and 0 copies

int main(void) {
  static double small[490000 / 8], large[1490000 / 8];
  for (int i = 0; i < 4; i++) {
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(64) device(i % 2) map(tofrom: small, large)
    for (int j = 0; j < 60000; j++) small[j] += large[j]++;
  }
  return small[0] != 4 || large[0] != 4; // by MOCK_TOUCH
}
