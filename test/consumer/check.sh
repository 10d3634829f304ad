#!/usr/bin/env bash
# Usage: check.sh BUILD_FOLDER. Installs, moves the install, and uses it from outside the checkout.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cmake --install "$1" --prefix first > /dev/null
mv first prefix
"$1/tools/make_samples" models

tool=prefix/bin/pcl_copydetect
$tool attack models/stone-1.ply copy.obj --attack subdivide-loop --attack similarity
$tool compare models/stone-1.ply copy.obj --report evidence.html | grep '^copy'

awk '/^```cpp/ { file = "example-" NR ".cpp"; next } /^```/ { file = "" } file { print > file }' \
  "$here"/../../docs/{api,inspection}.md
cmake -S "$here" -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" -DEXAMPLES="$work" > /dev/null
cmake --build consumer --parallel 2
consumer/pipeline models/stone-1.ply
