# Runs the solver, and then resumes it.
set -e
"$1" 10
"$1" 10 resume
