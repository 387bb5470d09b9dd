-- The pragmas by their time, with their kernels' time and the bytes that they copy. Memory routines have no regions.
SELECT file, line, function,
       count(*) FILTER (kind IN ('target', 'enter_data', 'exit_data', 'update')) AS regions,
       sum(duration_ns) FILTER (kind IN ('target', 'enter_data', 'exit_data', 'update')) AS time_ns,
       sum(duration_ns) FILTER (kind = 'kernel') AS kernel_time_ns,
       sum(bytes) FILTER (kind = 'copy') AS bytes
FROM spans
WHERE kind IN ('target', 'enter_data', 'exit_data', 'update', 'kernel', 'copy')
GROUP BY ALL
ORDER BY time_ns DESC;
