// Device times from CUPTI: the real CUDA plugin over the mock driver and the mock libcupti.
// REQUIRES: cuda
// RUN: %gpucc -g %s -o %t
// DEFINE: %{run} = rm -f %t.log && %trace LD_LIBRARY_PATH=%mock:%mock/cupti MOCK_LOG=%t.log MOCK_KERNEL_US=3000
// DEFINE: %{times} = mock-times %t.trace %t.log

// Four regions each make two copies and a kernel, on two devices.
// RUN: %{run} %t
// RUN: %{times} | FileCheck %s --check-prefix=ALL
// LLVM 22 adds a copy to each device when it loads the image.
// ALL: {{^(8|10)}} copy by device, 4 kernel by device.
// RUN: %dump -v 2>&1 | FileCheck %s --check-prefix=SPANS --implicit-check-not=warning --implicit-check-not=launch_only
// SPANS: kernel {{.*}} timing=device {{.*}} teams.granted=7 threads.granted=64 stream={{[1-9]}}
// RUN: %report -f json | FileCheck %s --check-prefix=JSON
// JSON: "dropped_device_records": 0
// JSON: "used": true,
// JSON-NEXT: "path": "{{.*}}/cupti/libcupti.so.12",
// JSON-NEXT: "version": "12.9"
// A copy of 990,000 bytes takes 1 ms, and so each device is busy for 2 × (1 + 3 + 1) ms.
// JSON: "d2h": {
// JSON: "bytes_per_second": {{(989|990)[0-9]{6}$}}
// JSON: "kernel_time_ns": {{(1199|1200)[0-9]{4},}}
// JSON: "kernels_launch_only": 0,
// JSON-COUNT-2: "busy_ns": {{(99|100)[0-9]{5},}}
// RUN: omptel export -f perfetto %t.trace | FileCheck %s --check-prefix=LANES
// RUN: %report -f html | page-tracks | FileCheck %s --check-prefix=LANES
// LANES-DAG: device 0 kernels
// LANES-DAG: device 1 copies
// RUN: %report | FileCheck %s --check-prefix=TEXT --implicit-check-not=launch
// TEXT: copies from device 4 4 ms 3.8 MiB 94{{.}} MiB/s

// RUN: for setting in MOCK_CUPTI_FAULT=late MOCK_PINNED=1 OMPTEL_EMI=0 'OMPTEL_MODE=record OMPTEL_DEVICE_TRACING=1'; do \
// RUN:   %{run} $setting %t && %{times} | FileCheck %s --check-prefix=ALL || exit 1; done

// RUN: %{run} MOCK_CUPTI_FAULT=drops %t && (%{times} && %report && %report -f json) 2>&1 | FileCheck %s --check-prefixes=HALF,DROPS
// RUN: %{run} MOCK_CUPTI_FAULT=zeros %t && (%{times} && %report && %report -f json) 2>&1 | FileCheck %s --check-prefixes=HALF,ZEROS
// HALF: 2 kernel by device, 2 kernel by host.
// DROPS-DAG: 2 device records were dropped by CUPTI
// ZEROS-DAG: 2 device records were without times
// HALF-DAG: The device gave no times for 2 kernels and 0 copies
// HALF-DAG: some of its records were dropped
// DROPS: "dropped_device_records": 2,
// ZEROS: "timeless_device_records": 2,

// RUN: %{run} MOCK_CUPTI_FAULT=hangs OMPTEL_FLUSH_TIMEOUT=300ms %t 2>&1 | FileCheck %s --check-prefix=HANGS --implicit-check-not=flushing
// HANGS: omptel: device 0 did not finish flushing
// RUN: %report | FileCheck %s --check-prefix=LAUNCH
// LAUNCH: The device gave no times for 4 kernels

int main(void) {
  static char data[990000];
  for (int i = 0; i < 4; i++) {
#pragma omp target teams distribute parallel for num_teams(7) thread_limit(64) device(i % 2) map(tofrom: data)
    for (int j = 0; j < 990000; j++) data[j]++;
  }
}
