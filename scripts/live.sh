#!/usr/bin/env bash
# Runs mcprove against a real language model on this machine: IBM Granite 4.0
# 350M under llama.cpp. Needs micromamba and Python 3; downloads about 1 GB once.
#
#   scripts/live.sh            run the live tests
#   scripts/live.sh serve      only serve the model, until Ctrl-C
#
# MCPROVE_LIVE_DIR holds the downloads, and MCPROVE_LIVE_PORT is the port (8080).
# Further arguments go to `go test` or to llama-server.
set -euo pipefail
cd "$(dirname "$0")/.."

dir=${MCPROVE_LIVE_DIR:-$HOME/.cache/mcprove-live}
port=${MCPROVE_LIVE_PORT:-8080}
name=granite-4.0-350m
mkdir -p "$dir"

if [ ! -x "$dir/llama/bin/llama-server" ]; then
  micromamba create --yes --prefix "$dir/llama" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi
if [ ! -f "$dir/$name.gguf" ]; then
  python3 -m venv "$dir/venv"
  "$dir/venv/bin/pip" install --quiet gguf==0.19.0 huggingface_hub ml_dtypes numpy safetensors
  HF_HUB_DISABLE_TELEMETRY=1 "$dir/venv/bin/python" scripts/live_convert.py "ibm-granite/$name" "$dir/f16.gguf"
  "$dir/llama/bin/llama-quantize" "$dir/f16.gguf" "$dir/partial.gguf" Q8_0
  mv "$dir/partial.gguf" "$dir/$name.gguf"
  rm "$dir/f16.gguf"
fi

server=("$dir/llama/bin/llama-server" --model "$dir/$name.gguf" --alias "$name" --host 127.0.0.1 --port "$port"
  --jinja --ctx-size 16384 --parallel 1 --n-predict 512 --offline)
if [ "${1:-}" = serve ]; then
  exec "${server[@]}" "${@:2}"
fi

"${server[@]}" >"$dir/server.log" 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null && wait "$pid" || true' EXIT
until grep -q 'server is listening' "$dir/server.log"; do
  kill -0 "$pid" 2>/dev/null || { tail "$dir/server.log" >&2; exit 1; }
  sleep 1
done
MCPROVE_LIVE_URL=http://127.0.0.1:$port go test -tags live -count 1 -timeout 2h -v "$@" ./interop/live
