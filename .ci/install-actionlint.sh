#!/usr/bin/env bash
# Installs, under .tools/actionlint, the linter of the hosted workflow.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$(mkdir -p .tools && cd .tools && pwd -P)/actionlint

if [ ! -x "$prefix/bin/actionlint" ]; then
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge actionlint=1.7.12
fi
