// libomptel-early.so, which tool/ompt_early.c loads. libomp looks for this function before libomptarget's own.
int (*omptel_count_devices)(void); // set once the tool has started, which is before libomp lets other threads in

int __tgt_get_num_devices(void) { return omptel_count_devices ? omptel_count_devices() : 0; }
