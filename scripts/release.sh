#!/usr/bin/env bash
# Builds the release archive for this platform, with its checksum, in the given folder (default dist).
set -euo pipefail
out=$(mkdir -p "${1:-dist}" && cd "${1:-dist}" && pwd)
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOFLAGS="${GOFLAGS:--trimpath}" go build -ldflags='-s -w' -o "$work/flash" .

name="flash-$("$work/flash" --version | awk '{print $NF}')-$(go env GOOS)-$(go env GOARCH)"
mkdir -p "$work/$name/completions"
for shell in bash zsh fish; do
  "$work/flash" completion "$shell" >"$work/$name/completions/flash.$shell"
done
cp -R "$work/flash" README.md LICENSE flash.toml docs examples reference "$work/$name"

tar -C "$work" -czf "$out/$name.tar.gz" "$name"
(cd "$out" && shasum -a 256 "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
