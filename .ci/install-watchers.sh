#!/usr/bin/env bash
# Installs, under .tools/watchers, the watchers and dev servers that the tests run.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$(mkdir -p .tools/watchers && cd .tools/watchers && pwd -P)
node_packages=(nodemon@3.1.10 typescript@5.9.3 vite@6.4.1)
python_packages=(flask==3.1.2 pytest==8.4.2 pytest-watch==4.2.0)

wanted="${node_packages[*]} ${python_packages[*]}"
[ "$(cat "$root/installed" 2>/dev/null)" = "$wanted" ] && exit
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$root" "${node_packages[@]}"
python3 -m venv "$root/python"
"$root/python/bin/python" -m pip install --quiet "${python_packages[@]}"
echo "$wanted" >"$root/installed"
