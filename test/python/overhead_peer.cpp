// The C++ side of overhead.py. For each call that is named on standard input, it makes that call in the current
// folder, and prints its wall and processor seconds.
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/inspect.h>
#include <pcl_copydetect/io.h>

#include <chrono>
#include <ctime>
#include <iostream>

int main() {
  using namespace pcl_copydetect;
  const Geometry part = readGeometry("part.obj"), copy = readGeometry("copy.ply"), large = readGeometry("large.ply"),
                 scan = readGeometry("scan.xyz"), frame = readGeometry("frame.xyz");
  const Catalogue catalogue("parts.db");
  const Identifier identifier(catalogue);
  const std::map<std::string, std::function<void()>> calls{
      {"read", [&] { readGeometry("part.obj"); }},
      {"read, large", [&] { readGeometry("large.ply"); }},
      {"compare", [&] { compare(part, copy); }},
      {"compare, large", [&] { compare(part, large); }},
      {"compare, files", [&] { compare(readGeometry("part.obj"), readGeometry("copy.ply")); }},
      {"add", [&] { Catalogue().add("part", part); }},
      {"search", [&] { catalogue.search(copy); }},
      {"identify", [&] { identifier.identify(scan, {.scale = 1000}); }},
      {"identify, scene", [&] { identifier.identifyScene(frame, {.scale = 1000}); }},
      {"inspect", [&] { inspect(part, scan, {.tolerance = 0.5, .scale = 1000}); }},
      {"cpd", [&] { alignByCpd(part.points, copy.points); }}};
  for (std::string name; std::getline(std::cin, name);) {
    const auto began = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    calls.at(name)();
    std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count() << ' '
              << static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC << '\n'
              << std::flush;
  }
}
