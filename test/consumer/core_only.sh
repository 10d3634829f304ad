#!/usr/bin/env bash
# Usage: core_only.sh BUILD_FOLDER. Configures the core alone, with all else out of reach, and uses its install. The
# library itself is taken from BUILD_FOLDER, where it was compiled from the same sources.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

disabled=()
for package in assimp draco FastFloat LibArchive MPI nlohmann_json OpenCASCADE OpenMesh OpenSSL pugixml pybind11; do
  disabled+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
done
cmake -S "$here/../.." -B "$work/core" -G Ninja -DPCL_COPYDETECT_IO=OFF "${disabled[@]}" > /dev/null 2> "$work/log" ||
  { cat "$work/log" && exit 1; }
# These are found in other ways, and would leave a trace.
grep -E '^(THREE_JS|lzf_|stb_|tinygltf_|zip_|boost_program_options_)' "$work/core/CMakeCache.txt" && exit 1

cp -P "$1"/lib/libpcl_copydetect.so* "$work/core/lib"
cmake -DCMAKE_INSTALL_PREFIX="$work/prefix" -P "$work/core/cmake_install.cmake" > /dev/null
cmake -S "$here/core_only" -B "$work/user" -G Ninja -Wno-author -DCMAKE_PREFIX_PATH="$work/prefix" > /dev/null
cmake --build "$work/user"
"$work/user/register"
