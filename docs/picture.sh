#!/usr/bin/env bash
# Remakes diff.svg: the last screen of the README's diff, from real output.
set -euo pipefail
cd "$(dirname "$0")/.."
bin=$(mktemp -d)
trap 'rm -r "$bin"' EXIT
GOBIN=$bin go install ./cmd/fwkit
GOBIN=$bin go install github.com/charmbracelet/freeze@v0.2.2

cd testdata
{
  echo '$ fwkit diff dell.bin mcx354a.bin'
  CLICOLOR_FORCE=1 "$bin/fwkit" diff dell.bin mcx354a.bin | tail -n 20 || true # a difference exits 1
} | "$bin/freeze" --language ansi --font.family monospace --window --output ../docs/diff.svg
