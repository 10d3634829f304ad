#include <fmt/format.h>
#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/error.h>

#include "attack/edits.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

struct Kind {
  std::string_view name;
  /// Null for `scan`, which also gives a pose.
  Geometry (*edit)(Geometry, double, Random&);
  bool needs_mesh;
  /// Both 0 if it takes no strength.
  double weakest = 0, strongest = 0;
};

constexpr std::array<Kind, 17> kKinds{{{"crop", edits::crop, false, 0, 99},
                                       {"noise", edits::noise, false, 0, 100},
                                       {"quantise", edits::quantise, false, 1, 32},
                                       {"smooth", edits::smooth, true, 1, 10'000},
                                       {"simplify", edits::simplify, true, 0, 99.9},
                                       {"reorder", edits::reorder, false},
                                       {"similarity", edits::similarity, false},
                                       {"mirror", edits::mirror, false},
                                       {"subdivide-midpoint", edits::midpoint, true},
                                       {"subdivide-loop", edits::loop, true},
                                       {"subdivide-sqrt3", edits::sqrt3, true},
                                       {"split", edits::split, true, 2, 64},
                                       {"graft", edits::graft, true, 1, 99},
                                       {"supports", edits::supports, true},
                                       {"base", edits::base, true},
                                       {"assembly", edits::assembly, true, 1, 1000},
                                       {"scan", nullptr, true}}};

}  // namespace

Attack::Attack(std::string_view name) : name_(name) {
  for (kind_ = 0; kind_ < kKinds.size(); ++kind_) {
    const Kind& kind = kKinds[kind_];
    if (kind.strongest == 0 && name == kind.name) return;
    if (kind.strongest == 0 || name.substr(0, name.find('-')) != kind.name) continue;
    const std::string_view number = name.substr(std::min(name.size(), kind.name.size() + 1));
    if (parseNumber(number, strength_) && strength_ >= kind.weakest && strength_ <= kind.strongest) return;
    throw std::invalid_argument(
        fmt::format("{0} needs a strength from {1} to {2}, as in {0}-10", kind.name, kind.weakest, kind.strongest));
  }
  throw std::invalid_argument(fmt::format("there is no attack '{}'", name));
}

Geometry Attack::apply(const Geometry& geometry, std::uint64_t seed) const {
  return applyWithTruth(geometry, seed).geometry;
}

bool Attack::keepsPlace() const {
  constexpr std::array kMoving{edits::similarity, edits::mirror, edits::split, edits::graft, edits::assembly};
  const auto edit = kKinds[kind_].edit;
  return edit != nullptr && !std::ranges::contains(kMoving, edit);
}

Attacked Attack::applyWithTruth(const Geometry& geometry, std::uint64_t seed) const {
  const Kind& kind = kKinds[kind_];
  if (kind.needs_mesh && !geometry.isMesh()) throw Error(name_ + " needs a mesh, and this is a cloud");
  Random random(seed);
  Geometry input = cleaned(geometry);
  input.objects.clear();  // most edits renumber the triangles
  Attacked result =
      kind.edit == nullptr ? edits::scan(input, random) : Attacked{kind.edit(std::move(input), strength_, random), {}};
  result.geometry = cleaned(std::move(result.geometry));
  result.geometry.sha256.clear();
  return result;
}

Attacked attackInTurn(Geometry model, const std::vector<Attack>& attacks, std::uint64_t seed) {
  Attacked all{std::move(model), {}};
  for (std::size_t i = 0; i < attacks.size(); ++i) {
    Attacked next = attacks[i].applyWithTruth(all.geometry, scramble(seed) + i);
    all = {std::move(next.geometry), next.transform ? next.transform : all.transform};
  }
  if (std::ranges::count_if(attacks, std::not_fn(&Attack::keepsPlace)) > 1) all.transform.reset();
  return all;
}

std::vector<Attack> hm25Attacks() {
  std::vector<Attack> attacks;
  for (const char* name :
       {"crop-5",         "crop-10",         "noise-0.1",         "noise-0.3",   "noise-0.5",   "quantise-9",
        "quantise-8",     "quantise-7",      "reorder",           "simplify-10", "simplify-20", "simplify-40",
        "smooth-10",      "smooth-30",       "smooth-50",         "similarity",  "similarity",  "similarity",
        "subdivide-loop", "subdivide-sqrt3", "subdivide-midpoint"}) {
    attacks.emplace_back(name);
  }
  return attacks;
}

}  // namespace pcl_copydetect
