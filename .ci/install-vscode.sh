#!/usr/bin/env bash
# Installs code-server under .tools/vscode. The tests use VS Code's shell-integration scripts from it, and
# `make vscode` starts it.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$(mkdir -p .tools && cd .tools && pwd -P)/vscode

if [ ! -x "$prefix/bin/code-server" ]; then
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge code-server=4.114.0
fi
