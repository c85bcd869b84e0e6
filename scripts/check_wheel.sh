#!/usr/bin/env bash
# Installs a wheel, or the pip requirement given, in a clean environment, and runs it away from the checkout.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/env"
if [ $# -eq 0 ]; then
    "$work/env/bin/pip" wheel --quiet --no-deps --wheel-dir "$work" "$(dirname "$0")/.."
    set -- "$work"/stratalyst-*.whl
fi
"$work/env/bin/pip" install --quiet "$1"
cd "$work"
env/bin/stratalyst run demo
env/bin/stratalyst init my_study
test -s results/demo/report.html
test -s my_study/notebooks/04_evaluation.ipynb
echo "The installed package runs."
