#!/usr/bin/env bash
# Usage: demo.sh BUILD_FOLDER. It works in BUILD_FOLDER/demo.
set -euo pipefail
build=$(realpath "$1")
rm -rf "$build/demo"
mkdir -p "$build/demo/uploads"
cd "$build/demo"
PATH=$build/bin:$PATH

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}
say() {
  printf '\n# %s\n' "$*"
}
disguise() {
  pcl_copydetect attack "$1" "$2" $(printf -- '--attack %s ' "${@:3}") > /dev/null
}

"$build/tools/make_samples" models --scenes .
mv creature.ply models
disguise models/stone-1.ply uploads/cut-up.obj split-3 mirror similarity
disguise re-posed.ply uploads/re-posed.stl simplify-50 similarity
disguise models/stone-2.ply uploads/remeshed.stl simplify-80 similarity
cp models/knot-1.stl uploads/as-it-was.stl
rm re-posed.ply
echo "Made 13 models, 4 uploads, 8 parts and a depth frame in $PWD"

say "An upload that was cut into three and mirrored, against its source and against a look-alike"
show pcl_copydetect compare models/stone-1.ply uploads/cut-up.obj --report cut-up.html
show pcl_copydetect compare models/stone-2.ply uploads/cut-up.obj
say "A figure that was re-posed and remeshed"
show pcl_copydetect compare models/creature.ply uploads/re-posed.stl --report re-posed.html
say "All uploads against a catalogue"
show pcl_copydetect index models.db models --tag owner=studio
show pcl_copydetect search models.db uploads
say "Duplicates among all files"
show pcl_copydetect dedup models uploads
say "A bin that holds parts 1 to 5, in one depth frame"
show pcl_copydetect index parts.db parts
show pcl_copydetect identify parts.db bin.pcd --scene --scale 1000 --top 1 --report bin.html
say "Open cut-up.html, re-posed.html and bin.html in $PWD to see the evidence."
