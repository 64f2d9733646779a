#!/usr/bin/env bash
# Turns each api.thrift into the api.gen.go beside it. It needs the Thrift compiler, 0.22 or later.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -r "$out"' EXIT
for dir in . thrift1 thrift2; do
  thrift -nowarn -allow-neg-keys -out "$out" --gen go "$dir/api.thrift"
  # A list or map grows as its elements arrive, whatever length its sender claims. The
  # methods that nothing calls are a third of the output.
  gofmt "$out"/*/api.go | sed -E \
    -e 's/(make\(.*, )size\)/\1thrift.PreallocSize(size))/' \
    -e '/^func (\(p .*\) (Equals|String|LogValue|Validate)\(|New)/,/^}/d' \
    -e '/^(var _ slog|\/\/ Attributes:|\/\/   - )/d' | gofmt >"$dir/api.gen.go"
  rm -r "${out:?}"/*
done
