#!/usr/bin/env bash
# Installs, under .tools/pythons, conda-forge's builds of the oldest and the newest supported Python.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(mkdir -p .tools/pythons && cd .tools/pythons && pwd -P)

python=${PYTHON:-python3}
own=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
dependencies=$("$python" -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")')

for version in 3.11 3.14; do
    prefix=$root/$version
    if [ ! -x "$prefix/bin/python" ]; then
        micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "python=$version" pip
    fi
    # The version that runs the tests borrows their dependencies.
    if [ "$version" != "$own" ] && [ "$(cat "$prefix/dependencies" 2>/dev/null)" != "$dependencies" ]; then
        "$prefix/bin/python" -m pip install --quiet --no-compile --constraint .ci/constraints.txt \
            --requirement <(echo "$dependencies")
        echo "$dependencies" >"$prefix/dependencies"
    fi
done
