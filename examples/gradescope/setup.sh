#!/usr/bin/env bash
# Gradescope runs this once, to build the grader's image. Beside it lie run_autograder,
# assignment.toml, the folder data, and a wheel of linreg-spec.
set -euo pipefail
root="${AUTOGRADER:-/autograder}"

# The default image has Python 3.10, and linreg-spec needs 3.11.
python=python3
if ! "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    apt-get update
    apt-get install -y python3.11 python3.11-venv
    python=python3.11
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install -q "$root"/source/linreg_spec-*.whl
