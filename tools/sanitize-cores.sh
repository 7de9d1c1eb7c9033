#!/usr/bin/env bash
# Runs all threaded code under the address, undefined-behaviour and thread sanitizers, without R.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The cores use nothing of RcppArmadillo but Armadillo itself.
echo '#include <armadillo>' >"$scratch/RcppArmadillo.h"
armadillo=$(Rscript -e 'cat(system.file("include", package = "RcppArmadillo", mustWork = TRUE))')
read -ra libraries <<<"$(R CMD config LAPACK_LIBS) $(R CMD config BLAS_LIBS)"
export OPENBLAS_NUM_THREADS=1 # The thread sanitizer cannot follow the threads of a BLAS.

# Two translation units compile several times faster than many.
unit() { find "${@/#/$PWD/}" -name '*.cpp' | sort | sed 's/.*/#include "&"/'; }
unit src/{common,search} tools/sanitize-search.cpp >"$scratch/search.cpp"
unit src/{common,regress,confounding,effect,borrow/features.cpp} tools/sanitize-models.cpp \
  >"$scratch/models.cpp"

for sanitizers in address,undefined,float-cast-overflow thread; do
  for program in models search; do
    "${CXX:-g++}" -std=c++17 -O1 -g1 -pthread -Isrc -I"$scratch" -isystem "$armadillo" \
      -isystem "$armadillo/current" -D_GLIBCXX_ASSERTIONS -DARMA_DONT_USE_WRAPPER \
      -DARMA_DONT_USE_OPENMP -DARMA_WARN_LEVEL=0 -fsanitize="$sanitizers" \
      -fno-sanitize-recover=all "$scratch/$program.cpp" "${libraries[@]}" -o "$scratch/$program"
    "$scratch/$program"
    echo "Clean under $sanitizers: $program"
  done
done
