#!/usr/bin/env bash
# Measures the table of docs/performance.md. Arguments go to ./bench, such as -only stdio.
# The rows with a model need -tools, a description of GitHub's MCP server.
set -euo pipefail
cd "$(dirname "$0")/.."
venv=$HOME/.cache/mcprove-bench
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check toolbench-mcp==0.3.0
go run ./bench -interop "$(interop/install)" -mcpbench "$venv/bin/mcpbench" "$@"
