#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder. It installs the wheel of scrabble-ref that
# you have zipped with this file.
set -euo pipefail
cd "$(dirname "$0")"
[ -d source ] || cd ..  # to /autograder

python=python3
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    # Ubuntu 22.04 comes with Python 3.10, and has 3.11 as a package. Later ones need only venv.
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$python" "$python-venv"
fi

"$python" -m venv venv
# Name here too any other packages that entries may import.
venv/bin/pip install --quiet source/scrabble_ref-*.whl
# A mistake in the contest file stops the build, and not a student's first submission.
venv/bin/scrabble-ref check novice --games 1 --contest source/contest.toml --gradescope trial.json
