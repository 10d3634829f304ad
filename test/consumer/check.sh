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

# Each class and function that the libraries export is in a public header.
nm -DC --defined-only prefix/lib*/libpcl_copydetect{,_io}.so | grep -oP '^\S+ \w (.* for )?pcl_copydetect::\K\w+' | sort -u > names
[[ -s names ]]
while read -r name; do
  grep -rqw "$name" prefix/include || { echo "$name is exported, but not public" && exit 1; }
done < names
grep -xE 'Store|Assembly|Shape|kernels' names && exit 1

awk '/^```cpp/ { file = "example-" NR ".cpp"; next } /^```/ { file = "" } file { print > file }' \
  "$here"/../../docs/{api,dedup,inspection,reports}.md
cmake -S "$here" -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix" -DEXAMPLES="$work" > /dev/null
cmake --build consumer --parallel 2
consumer/pipeline models/stone-1.ply
