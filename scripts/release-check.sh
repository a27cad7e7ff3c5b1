#!/usr/bin/env bash
# Checks both ways of installing, from a tagged clone of this repository: a
# goreleaser archive, and go install. Each must run the example from elsewhere.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "file://$root" "$work/clone"
cd "$work/clone"
git tag v0.0.1
# goreleaser wants a hosted remote, though it publishes nothing here.
git remote set-url origin "https://$(go list -m)"

goreleaser release --clean --skip=publish,announce
mkdir "$work/archive"
tar -xzf "dist/mcprove_0.0.1_$(go env GOOS)_$(go env GOARCH).tar.gz" -C "$work/archive"
test -s "$work/archive/completions/mcprove.zsh"
GOBIN=$work/installed go install -buildvcs=true ./cmd/mcprove

cd "$work"
for binary in archive/mcprove installed/mcprove; do
	test "$($binary --version)" = "mcprove v0.0.1"
	$binary run clone/examples/users
done
ls -l clone/dist/*.tar.gz clone/dist/*.zip
