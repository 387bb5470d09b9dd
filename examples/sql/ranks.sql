-- Each rank's kernels and copies, the one with the most kernel time first.
SELECT rank,
       count(*) FILTER (kind = 'kernel') AS kernels,
       sum(duration_ns) FILTER (kind = 'kernel') AS kernel_time_ns,
       sum(bytes) FILTER (kind = 'copy') AS bytes
FROM spans
GROUP BY ALL
ORDER BY kernel_time_ns DESC;
