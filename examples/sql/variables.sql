-- What each variable's copies move, and how fast. The rate is null where only launches were timed.
-- A copy by omp_target_memcpy counts for its variable on the host, where a report has it under its allocation.
SELECT variable, direction, count(*) AS copies, sum(bytes) AS bytes,
       sum(bytes) FILTER (duration_ns > 0) / sum(duration_ns) AS gb_per_second
FROM spans
WHERE kind = 'copy'
GROUP BY ALL
ORDER BY bytes DESC;
