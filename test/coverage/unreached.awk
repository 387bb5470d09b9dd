# Prints the functions of an lcov file that were never called. A header's static function is listed once for each
# file that includes it, as FILE:NAME, and is reached if any of those copies is.
function plain(name) { sub(/.*[:;]/, "", name); return name }

BEGIN { FS = "," }
/^SF:/ { file = substr($0, 4) }
/^FN:/ { line[file, plain($NF)] = substr($1, 4) }
/^FNDA:/ { calls[file, plain($NF)] += substr($1, 6) }
END {
  for (key in line) {
    split(key, part, SUBSEP)
    if (!calls[key]) print part[1] ":" line[key] ": " part[2]
  }
}
