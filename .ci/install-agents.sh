#!/bin/sh
# Installs the real coding-agent CLIs under .tools, for the tests. Needs Node 20.6 or later.
set -eu

tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

install() {
    prefix="$tools/$1"
    shift
    if [ "$(cat "$prefix/installed" 2>/dev/null)" = "$*" ]; then
        return
    fi
    mkdir -p "$prefix"
    npm install --prefix "$prefix" --no-audit --no-fund --save-exact "$@"
    echo "$*" >"$prefix/installed"
}

install agents @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @google/gemini-cli@0.72.0
install copilot @github/copilot@1.0.102
install pi @mariozechner/pi-coding-agent@0.73.1
