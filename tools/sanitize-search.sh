#!/usr/bin/env bash
# Runs the tree search under the address, undefined-behaviour and thread sanitizers.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# One translation unit compiles several times faster than many.
printf '#include "%s"\n' "$PWD"/src/search/{column,monitor,split,tree/*}.cpp \
  "$PWD/tools/sanitize-search.cpp" >"$scratch/all.cpp"

for sanitizers in address,undefined thread; do
  "${CXX:-g++}" -std=c++17 -O1 -g1 -pthread -Isrc -D_GLIBCXX_ASSERTIONS \
    -fsanitize="$sanitizers" -fno-sanitize-recover=all "$scratch/all.cpp" -o "$scratch/search"
  "$scratch/search"
  echo "Clean under $sanitizers"
done
