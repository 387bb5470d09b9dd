# Alerts on omptel's metrics, for the rule_files of any Prometheus that receives them.
#
# They need an export at least once a minute, which is the default. They do not use the busy time,
# which some runtimes lack. Prometheus is not told when a process ends, so one counts as alive
# for 2 minutes after its last export. Keep each "for" longer than that, or a job's end will raise alerts.
groups:
  - name: omptel
    interval: 1m
    rules:
      # 1 for each process that is alive, with the labels of its run and rank.
      - record: instance:omptel_alive
        expr: |
          group by (job, instance, omptel_run_id, mpi_rank, host_name) (last_over_time(target_info{omptel_run_id!=""}[2m]))

      # Those of them whose counters can be trusted: they lose no events, and are not far behind.
      - record: instance:omptel_counting
        expr: |
          instance:omptel_alive
            and on (job, instance) changes(omptel_events_lost_total[10m]) == 0
            and on (job, instance) last_over_time(omptel_read_lag_seconds[2m]) < 60

      # The overflow series has no device, and so is a sum of its own.
      - record: device:omp_operations:sum
        expr: |
          sum by (job, instance, omp_device) (last_over_time({__name__=~"omp_kernels_total|omp_copies_total"}[2m]))

      - record: instance:omp_kernels:rate
        expr: |
          instance:omptel_counting * on (job, instance) group_left sum by (job, instance) (rate(omp_kernels_total[10m]))

      - record: instance:omp_region_duration_seconds:rate
        expr: |
          sum by (job, instance) (rate(omp_region_duration_seconds[10m]))

      - record: instance:omp_region_duration_seconds:mean
        expr: |
          instance:omptel_counting * on (job, instance) group_left () (histogram_avg(instance:omp_region_duration_seconds:rate) > 0)

      - record: run:omp_copy_io_bytes:per_kernel
        expr: |
          sum by (job, omptel_run_id) (
            instance:omptel_counting * on (job, instance) group_left sum by (job, instance) (rate(omp_copy_io_bytes_total[10m]))
          )
          / (sum by (job, omptel_run_id) (instance:omp_kernels:rate) > 0)

      # Work in the overflow series may be that of any device.
      - alert: OffloadDeviceIdle
        expr: |
          (device:omp_operations:sum{omp_device!=""} == device:omp_operations:sum offset 10m)
            * on (job, instance) group_left (omptel_run_id, mpi_rank, host_name) instance:omptel_counting
          unless on (job, instance)
          (device:omp_operations:sum{omp_device=""} unless device:omp_operations:sum == device:omp_operations:sum offset 10m)
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Device {{ $labels.omp_device }} of {{ $labels.job }} ({{ $labels.instance }}) has finished no kernel and no copy for 10 minutes"

      # 1.9 leaves room for the error of a rate. A few scalars for each kernel are no cause for alarm.
      - alert: OffloadBytesPerKernelDoubled
        expr: |
          run:omp_copy_io_bytes:per_kernel > 1024 > 1.9 * (run:omp_copy_io_bytes:per_kernel offset 30m)
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Run {{ $labels.omptel_run_id }} copies {{ $value | humanize1024 }}B for each kernel, at least twice as much as half an hour ago"

      # A rank is held against the others of its own program and run, once it has a full window.
      - alert: OffloadRankLags
        expr: |
          instance:omp_kernels:rate{mpi_rank!=""}
            < on (job, omptel_run_id) group_left 0.5 * quantile by (job, omptel_run_id) (0.5, instance:omp_kernels:rate{mpi_rank!=""})
          and on (job, instance) instance:omptel_alive offset 10m
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "Rank {{ $labels.mpi_rank }} of run {{ $labels.omptel_run_id }} launches under half as many kernels as the median rank"

      # Ranks that wait for each other all launch equally many kernels. The slow one has the longer
      # regions, which matters if it spends a tenth of its time in them.
      - alert: OffloadRankSlow
        expr: |
          instance:omp_region_duration_seconds:mean{mpi_rank!=""}
            > on (job, omptel_run_id) group_left 1.5 * quantile by (job, omptel_run_id) (0.5, instance:omp_region_duration_seconds:mean{mpi_rank!=""})
          and on (job, instance) histogram_sum(instance:omp_region_duration_seconds:rate) > 0.1
          and on (job, instance) instance:omptel_alive offset 10m
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "The regions of rank {{ $labels.mpi_rank }} of run {{ $labels.omptel_run_id }}, on {{ $labels.host_name }}, take over 1.5 times as long as the median rank's"

      - alert: OffloadMetricsIncomplete
        expr: |
          instance:omptel_alive unless on (job, instance) instance:omptel_counting
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: "omptel loses events of {{ $labels.job }} ({{ $labels.instance }}) or is far behind it, so the other alerts leave it out; look at OMPTEL_MAX_SIZE and the disk"
