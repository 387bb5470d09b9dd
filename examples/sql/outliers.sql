-- Kernels whose time varies: for each, the median, the slowest, and when and where that was.
SELECT file, line, function, count(*) AS kernels, median(duration_ns) AS median_ns, max(duration_ns) AS slowest_ns,
       arg_max(start_ns, duration_ns) AS at_ns, arg_max(rank, duration_ns) AS in_rank
FROM spans
WHERE kind = 'kernel'
GROUP BY ALL
ORDER BY slowest_ns - median_ns DESC;
