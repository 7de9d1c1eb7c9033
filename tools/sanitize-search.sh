#!/usr/bin/env bash
# Runs the searches under the address, undefined-behaviour and thread sanitizers.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# One translation unit compiles several times faster than many.
# The local search for half-spaces is left out, as it needs R's Armadillo.
find "$PWD/src/search" "$PWD/tools" -name '*.cpp' ! -name half_space.cpp | sort |
  sed 's/.*/#include "&"/' >"$scratch/all.cpp"

for sanitizers in address,undefined thread; do
  "${CXX:-g++}" -std=c++17 -O1 -g1 -pthread -Isrc -D_GLIBCXX_ASSERTIONS \
    -fsanitize="$sanitizers" -fno-sanitize-recover=all "$scratch/all.cpp" -o "$scratch/search"
  "$scratch/search"
  echo "Clean under $sanitizers"
done
