# PromQL for omptel's metrics, to paste into Prometheus or Grafana. None needs rules.yaml.
# A process's run and rank are labels of target_info, so the queries that want them join with that.

kernels a second, by run and site: |
  sum by (job, omptel_run_id, omp_site) (
    rate(omp_kernels_total[5m])
      * on (job, instance) group_left (omptel_run_id) last_over_time(target_info{omptel_run_id!=""}[5m])
  )

# A row without a direction is the overflow series, in a program with hundreds of sites.
bytes copied a second, by run and direction: |
  sum by (job, omptel_run_id, omp_copy_direction) (
    rate(omp_copy_io_bytes_total[5m])
      * on (job, instance) group_left (omptel_run_id) last_over_time(target_info{omptel_run_id!=""}[5m])
  )

# It is NaN for a site that did not run in the window.
99th percentile of a region's time, by run and site: |
  histogram_quantile(0.99, sum by (job, omptel_run_id, omp_site) (
    rate(omp_region_duration_seconds[5m])
      * on (job, instance) group_left (omptel_run_id) last_over_time(target_info{omptel_run_id!=""}[5m])
  ))

# It has no value on a runtime that gives only launch times.
share of the time in which a device is busy, by rank: |
  rate(omp_device_busy_time_seconds_total[5m])
    * on (job, instance) group_left (omptel_run_id, mpi_rank) last_over_time(target_info{omptel_run_id!=""}[5m])

device memory in use, by rank: |
  last_over_time(omp_device_memory_usage_bytes[2m])
    * on (job, instance) group_left (omptel_run_id, mpi_rank) last_over_time(target_info{omptel_run_id!=""}[2m])

# A series is gone from a plain query 5 minutes after its process, but its last value is kept.
kernels of each run of the last day, ended and killed ones too: |
  sum by (job, omptel_run_id) (
    last_over_time(omp_kernels_total[24h])
      * on (job, instance) group_left (omptel_run_id) last_over_time(target_info{omptel_run_id!=""}[24h])
  )
