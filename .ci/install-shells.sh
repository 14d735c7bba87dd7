#!/usr/bin/env bash
# Installs, under .tools/shells, the shells and prompts that Debian lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(mkdir -p .tools/shells && cd .tools/shells && pwd -P)

# conda NAME PACKAGE...: an environment of its own for each, since their libraries conflict.
conda() {
    local prefix=$root/$1
    shift
    [ -e "$prefix/.installed" ] && return
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    touch "$prefix/.installed"
}

conda fish4 'fish>=4,<5'
conda starship starship
conda bash44 bash=4.4.18
conda bash50 bash=5.0.018

# Neither Debian 12 nor conda-forge has bash-preexec. Its author ships it in bashhub, on PyPI, which is only unpacked.
if [ ! -e "$root/bash-preexec.sh" ]; then
    python3 -m pip install --quiet --no-deps --only-binary :all: --target "$root/bashhub" bashhub==3.2.0
    cp "$root/bashhub/bashhub/shell/deps/bash-preexec.sh" "$root/"
fi
echo "33de4e70ee84981d46e7d8a0e3105f1dd9affc9c4178594446cd96e7ef3b2752  $root/bash-preexec.sh" | sha256sum --check --quiet
