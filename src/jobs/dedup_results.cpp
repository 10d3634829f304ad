#include <fmt/format.h>
#include <pcl_copydetect/dedup.h>
#include <pcl_copydetect/error.h>

#include <format>
#include <ranges>

namespace pcl_copydetect {
namespace {

constexpr std::array<std::string_view, 4> kLevelNames{"bytes", "geometry", "variant", "related"};

constexpr std::string_view kRule =
    "A file is dropped only for one that stays and has the same surface, and only if it holds nothing but that "
    "surface, or has the same bytes and refers to identical files. The first to stay are the files that must, then "
    "those that hold more than a surface, then closed meshes that face outward, then the oldest, then the shortest "
    "path.";

Json factsOf(const GroupMember& member, const std::string& name) {
  return {{"file", name},
          {"size", member.size},
          {"modified", member.modified ? Json(std::format("{:%FT%TZ}", *member.modified)) : Json()},
          {"sha256", member.sha256},
          {"reason", member.reason}};
}

Json planOfSet(const auto& members) {
  const auto name_of = [](const GroupMember& member) { return member.path.empty() ? member.file : member.path; };
  std::map<std::string_view, const GroupMember*> kept;
  Json keep = Json::array(), drop = Json::array();
  for (const GroupMember& member : members | std::views::filter(&GroupMember::keep)) {
    kept[member.file] = &member;
    keep.push_back(factsOf(member, name_of(member)));
  }
  for (const GroupMember& member : members) {
    if (member.keep) continue;
    const GroupMember& other = *kept.at(member.replaced_by);
    Json& entry = drop.emplace_back(factsOf(member, name_of(member)));
    entry["replaced_by"] = name_of(other);
    entry["transform"] = toJson(member.sha256 == other.sha256 ? Eigen::Affine3d::Identity()
                                                              : member.placement.inverse() * other.placement);
  }
  const bool identical =
      std::ranges::all_of(members, [&](const GroupMember& member) { return member.sha256 == members[0].sha256; });
  return {{"level", toString(identical ? Level::kBytes : Level::kGeometry)}, {"keep", keep}, {"drop", drop}};
}

}  // namespace

std::string_view toString(Level level) {
  return kLevelNames.at(static_cast<std::size_t>(level));
}

Level levelNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kLevelNames, name);
  if (found == kLevelNames.end())
    throw Error(fmt::format("\"{}\" is no level; use bytes, geometry, variant or related", name));
  return static_cast<Level>(found - kLevelNames.begin());
}

Level DuplicateGroup::level() const {
  return matches.empty() ? Level::kBytes : std::ranges::max(matches | std::views::transform(&DuplicateMatch::level));
}

std::uint64_t DuplicateGroup::saving() const {
  std::uint64_t bytes = 0;
  for (const GroupMember& member : members) bytes += member.keep ? 0 : member.size;
  return bytes;
}

Json toJson(const DuplicateGroup& group) {
  Json files = Json::array(), members = Json::array(), matches = Json::array();
  for (const GroupMember& member : group.members) {
    files.push_back(member.file);
    Json& entry = members.emplace_back(factsOf(member, member.file));
    entry.update({{"against", member.against}, {"geometry_set", member.geometry_set}, {"keep", member.keep}});
    if (!member.keep) entry["replaced_by"] = member.replaced_by;
  }
  for (const auto& [member, match] : std::views::zip(group.members | std::views::drop(1), group.matches))
    matches.emplace_back(toJson(group.members[0].file, member.file, match))["level"] = toString(match.level);
  return {{"files", files},
          {"level", toString(group.level())},
          {"saving", group.saving()},
          {"members", members},
          {"matches", matches}};
}

Json planOf(const std::vector<DuplicateGroup>& groups) {
  const auto of_one_set = [](const GroupMember& a, const GroupMember& b) { return a.geometry_set == b.geometry_set; };
  Json sets = Json::array();
  std::uint64_t saving = 0;
  for (const DuplicateGroup& group : groups) {
    saving += group.saving();
    for (const auto& members : group.members | std::views::chunk_by(of_one_set)) {
      if (members.size() > 1) sets.push_back(planOfSet(members));
    }
  }
  return {{"plan", "pcl_copydetect dedup"}, {"rule", kRule}, {"saving", saving}, {"sets", sets}};
}

}  // namespace pcl_copydetect
