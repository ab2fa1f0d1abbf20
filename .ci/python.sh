#!/bin/bash
# Lints and type checks the Python files.
set -euo pipefail
cd "$(dirname "$0")/.."

# These have no type annotations yet. Don't add to them.
untyped=(benches/{console,duplicates,marc,speed}.py tests/publish/harvest.py)
tracked=$(git ls-files -- '*.py' "${untyped[@]/#/:!}")
[ -n "$tracked" ] || exit 0
mapfile -t files <<<"$tracked"

tools=/opt/bibpipe-lint
if [ ! -x $tools/bin/mypy ]; then
    python3 -m venv $tools
    $tools/bin/pip install -q ruff mypy
fi
$tools/bin/ruff check --no-cache "${files[@]}"
# Errors in an untyped file that a typed one imports are not reported.
$tools/bin/mypy --strict --follow-imports=silent --cache-dir=/dev/null "${files[@]}"
