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
disguise() {
  pcl_copydetect attack "$1" "$2" $(printf -- '--attack %s ' "${@:3}") > /dev/null
}

"$build/tools/make_samples" models
disguise models/knot-1.stl uploads/cut.obj crop-40 mirror noise-0.2 similarity
disguise models/stone-2.ply uploads/remeshed.stl simplify-80 similarity
disguise models/figure-3.obj uploads/smoothed.ply subdivide-midpoint subdivide-midpoint smooth-5 similarity
disguise models/stone-3.ply scan.pcd scan
echo "Made 12 models, 3 disguised copies and a depth scan in $PWD"

show pcl_copydetect compare models/knot-1.stl uploads/cut.obj --report evidence.html
show pcl_copydetect compare models/knot-2.stl uploads/cut.obj
show pcl_copydetect index models.db models
show pcl_copydetect search models.db uploads
show pcl_copydetect dedup models uploads
show pcl_copydetect identify models.db scan.pcd --top 3
printf '\nOpen %s in a browser to see the evidence.\n' "$PWD/evidence.html"
