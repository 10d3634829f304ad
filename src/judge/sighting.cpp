#include "judge/sighting.h"

#include "align/model_surface.h"
#include "base/random.h"
#include "base/statistics.h"
#include "judge/features.h"
#include "judge/noise.h"
#include "judge/overlay.h"
#include "judge/parameters.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {
namespace {

using Cells = std::vector<std::uint32_t>;

class SightingJudge {
 public:
  SightingJudge(const RangeImage& image, const Setting& setting, const Mesh& mesh, const TriangleTree& tree,
                const Pose& pose)
      : image_(image),
        setting_(setting),
        tree_(tree),
        overlay_(image, setting, mesh, tree, pose),
        cells_(overlay_.cells()),
        inward_(pose.inverse()),
        scale_(scaleOf(pose)),
        pixel_area_(overlay_.width * overlay_.width) {}

  Sighting run() const {
    const Cells on = cellsThatAre(Overlay::kOn);
    Sighting sighting{.tolerance = overlay_.tolerance / scale_};
    if (on.empty()) return sighting;
    std::vector<float> distances;
    float closeness = 0;
    for (const std::uint32_t i : on) {
      sighting.pixels.push_back(cells_[i].pixel);
      distances.push_back(cells_[i].distance);
      closeness += 1 - std::pow(cells_[i].distance / overlay_.tolerance, 2.0F);
    }
    const Points extra = extraSurface(on), lacking = lackingSurface();
    const auto against = static_cast<float>(extra.size() + lacking.size());
    sighting.agreement =
        pixel_area_ *
        (closeness - against - kScan.cost_of_unseen * static_cast<float>(cellsThatAre(Overlay::kUnseen).size()));
    sighting.margin = std::max(kScan.least_change * pixel_area_ * static_cast<float>(on.size()),
                               kScan.least_patch * overlay_.tolerance * overlay_.tolerance);
    sighting.residual = quantile(distances, 0.5) / scale_;
    sighting.explained = shareOf(on.size(), on.size() + extra.size());
    sighting.missing =
        shareOf(cellsThatAre(Overlay::kUnseen).size() + cellsThatAre(Overlay::kThrough).size(), overlay_.seen().size());
    sighting.fit = closeness / (static_cast<float>(on.size()) + against);
    addPatches(extra, true, sighting.disagreements);
    addPatches(lacking, false, sighting.disagreements);
    float area = 0;
    for (const Disagreement& patch : sighting.disagreements) area += patch.area * scale_ * scale_;
    if (area < sighting.margin) sighting.disagreements.clear();
    std::ranges::sort(sighting.disagreements, std::greater(), &Disagreement::area);
    if (!sighting.isContradicted())
      sighting.bits = bitsOf(on, sighting,
                             std::max(0.0F, area / sighting.margin + kScan.flaws_by_misfit * overlay_.misfit -
                                                kScan.flaws_by_smoothing * overlay_.smoothing));
    return sighting;
  }

 private:
  const RangePixel& measured(std::size_t cell) const { return image_.pixels[cells_[cell].pixel]; }
  const SeenPoint& drawn(std::size_t cell) const { return overlay_.seen()[cells_[cell].drawn]; }
  bool isTaken(std::size_t cell) const { return cells_[cell].taken; }
  bool isOff(std::size_t cell) const {
    return cells_[cell].verdict == Overlay::kOther || cells_[cell].verdict == Overlay::kThrough;
  }

  Cells cellsThatAre(Overlay::Verdict verdict) const {
    Cells found;
    for (std::uint32_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].verdict == verdict) found.push_back(i);
    }
    return found;
  }

  /// Measured surface that belongs to the object and is not on the model. Of a lone object, that is all.
  Points extraSurface(const Cells& on) const {
    std::vector<bool> own(cells_.size(), setting_.owners == nullptr);
    if (setting_.owners != nullptr) {
      markContinuations(on, own);
      markOutgrowths(on.size(), own);
      markHollows(own);
    }
    Points extra;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (own[i] && isOff(i)) extra.push_back(measured(i).at);
    }
    std::ranges::copy_if(setting_.behind, std::back_inserter(extra), [&](const Eigen::Vector3f& point) {
      return !tree_.closest(inward_ * point, 1.5F * overlay_.tolerance / scale_);
    });
    return extra;
  }

  /// A neighbour hardly ever lies flush with the object, so a face that goes on past the model's is the object's.
  void markContinuations(const Cells& on, std::vector<bool>& own) const {
    for (const std::uint32_t start : on) {
      const RangePixel& face = measured(start);
      if (cells_[start].drawn < 0 || cells_[start].passed ||
          std::abs(drawn(start).normal.dot(face.normal)) < kScan.flush)
        continue;
      const auto is_flush = [&](std::size_t from, std::size_t to) {
        return (isOff(to) || (cells_[to].verdict == Overlay::kOn && cells_[to].drawn < 0)) && !isTaken(to) &&
               RangeImage::areJoined(measured(from), measured(to)) &&
               measured(to).normal.dot(face.normal) > kScan.flush &&
               std::abs(face.normal.dot(measured(to).at - face.at)) < overlay_.tolerance;
      };
      if (!own[start]) flooded(start, overlay_.window().width, own, is_flush);
    }
  }

  /// So is something small that touches the object and nothing else.
  void markOutgrowths(std::size_t object_size, std::vector<bool>& own) const {
    std::vector<bool> visited(cells_.size());
    const auto is_loose = [&](std::size_t cell) { return cells_[cell].verdict == Overlay::kOther && !isTaken(cell); };
    const auto are_joined = [&](std::size_t a, std::size_t b) {
      return RangeImage::areJoined(measured(a), measured(b));
    };
    for (std::uint32_t start = 0; start < cells_.size(); ++start) {
      if (visited[start] || !is_loose(start)) continue;
      const Cells piece = flooded(start, overlay_.window().width, visited,
                                  [&](auto from, auto to) { return is_loose(to) && are_joined(from, to); });
      std::size_t attached = 0, elsewhere = 0;
      for (const std::uint32_t cell : piece) {
        for (const std::size_t next : overlay_.beside(cell)) {
          const bool joined = are_joined(cell, next), on = cells_[next].verdict == Overlay::kOn;
          const bool covered = measured(next).isMeasured() && measured(next).at.z() < measured(cell).at.z();
          const bool at_the_edge = cells_[next].pixel == image_.camera.size();
          attached += on && joined ? 1 : 0;
          elsewhere += at_the_edge || (joined ? !on && !is_loose(next) : covered) ? 1 : 0;
        }
      }
      if (4 * piece.size() > object_size || 6 * static_cast<float>(elsewhere) >= static_cast<float>(attached)) continue;
      for (const std::uint32_t cell : piece) own[cell] = true;
    }
  }

  /// And so is surface just under the model's, where nothing else has room.
  void markHollows(std::vector<bool>& own) const {
    const float shallow = 2 * kJudge.look_alike * scale_;
    const auto is_drawn = [&](std::size_t cell) { return cells_[cell].drawn >= 0; };
    for (const std::uint32_t cell : cellsThatAre(Overlay::kThrough)) {
      const Eigen::Vector3f under = measured(cell).at - drawn(cell).at;
      if (!isTaken(cell) && std::abs(under.dot(drawn(cell).normal)) < shallow && under.norm() < 3 * shallow &&
          std::ranges::all_of(overlay_.beside(cell), is_drawn))
        own[cell] = true;
    }
  }

  /// The model's surface in space that the sensor found free.
  Points lackingSurface() const {
    if (!setting_.sensor_known) return {};
    Cells free = unexcusedGaps();
    for (std::uint32_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i].passed) free.push_back(i);
    }
    Points lacking;
    for (const std::uint32_t cell : free) {
      if (!overlay_.isNearAgreement(cell)) lacking.push_back(drawn(cell).at);
    }
    return lacking;
  }

  /// Where nothing was measured, the model is in free space unless the sensor failed or something was in the way.
  Cells unexcusedGaps() const {
    // With a background, free space would have shown it.
    if (setting_.owners != nullptr && cellsThatAre(Overlay::kOther).size() > cellsThatAre(Overlay::kEmpty).size())
      return {};
    Cells enclosed, open;
    std::size_t cut = 0, creased = 0;
    std::vector<bool> visited(cells_.size());
    for (const std::uint32_t start : cellsThatAre(Overlay::kUnseen)) {
      if (visited[start]) continue;
      const Cells gap = flooded(start, overlay_.window().width, visited,
                                [&](auto, auto to) { return cells_[to].verdict == Overlay::kUnseen; });
      if (std::ranges::all_of(gap, [&](std::uint32_t cell) { return overlay_.isNearAgreement(cell); })) continue;
      std::array<std::size_t, 5> borders{};
      std::size_t smooth = 0;
      for (const std::uint32_t cell : gap) {
        for (const std::size_t next : overlay_.beside(cell)) {
          ++borders[cells_[next].verdict];
          smooth += cells_[next].verdict == Overlay::kOn && cells_[next].drawn >= 0 && !cells_[next].passed &&
                    std::abs(drawn(next).normal.dot(drawn(cell).normal)) > 0.8F &&
                    (drawn(next).at - drawn(cell).at).norm() < 4 * overlay_.width;
        }
      }
      if (setting_.owners != nullptr && borders[Overlay::kOther] > 0) continue;  // a neighbour's shadow
      const bool is_open = 8 * borders[Overlay::kEmpty] > borders[Overlay::kOn];
      (is_open ? open : enclosed).append_range(gap);
      cut += is_open ? smooth : 0;
      creased += is_open ? borders[Overlay::kOn] - smooth : 0;
    }
    // What hides a side cuts across faces, and takes more than an end. A missing feature ends at its own edges.
    if (cut < creased || shareOf(open.size(), overlay_.seen().size()) < kScan.least_hidden || surroundsTheScan(open))
      enclosed.append_range(open);
    return enclosed;
  }

  /// One thing in the way leaves nothing in view between the places that it hides.
  bool surroundsTheScan(Cells gaps) const {
    constexpr std::size_t kPairs = 200;
    std::erase_if(gaps, [&](std::uint32_t cell) { return overlay_.isNearAgreement(cell); });
    const auto width = static_cast<std::size_t>(overlay_.window().width);
    std::size_t seen = 0;
    for (std::size_t i = 0; i < kPairs && !gaps.empty(); ++i) {
      const std::size_t a = gaps[scramble(2 * i) % gaps.size()], b = gaps[scramble(2 * i + 1) % gaps.size()];
      seen += cells_[(a / width + b / width) / 2 * width + (a % width + b % width) / 2].verdict == Overlay::kOn ? 1 : 0;
    }
    return shareOf(seen, kPairs) > 0.1F;
  }

  /// Stray points and the mixed pixels of an edge come in ones and twos.
  void addPatches(const Points& points, bool extra, std::vector<Disagreement>& patches) const {
    for (const Cells& patch : Voxels(points, 1.2F * overlay_.width).clusters()) {
      if (patch.size() < 5) break;
      Eigen::Vector3f sum = Eigen::Vector3f::Zero();
      for (const std::uint32_t i : patch) sum += points[i];
      const auto count = static_cast<float>(patch.size());
      patches.push_back({inward_ * (sum / count), count * pixel_area_ / (scale_ * scale_), extra});
    }
  }

  /// An outline that ends where the model's does stands for the wall behind it.
  float bitsOf(const Cells& on, const Sighting& sighting, float flaws) const {
    constexpr std::size_t kFaceSamples = 200, kRimSamples = 100;
    std::vector<SurfacePoint> shared;
    const auto add = [&](const Eigen::Vector3f& at, const Eigen::Vector3f& normal) {
      shared.push_back({inward_ * at, (inward_.linear() * normal).normalized()});
    };
    for (std::size_t i = 0; i < kFaceSamples; ++i) {
      const std::uint32_t cell = on[static_cast<std::size_t>(std::fmod(0.618034 * static_cast<double>(i), 1) *
                                                             static_cast<double>(on.size()))];
      if (cells_[cell].drawn >= 0) add(drawn(cell).at, drawn(cell).normal);
    }
    const std::vector<RimPoint> rim = rimOf(overlay_.seen(), overlay_.window(), overlay_.depths());
    for (std::size_t i = 0; i < rim.size(); i += 1 + rim.size() / kRimSamples) {
      const float margin = overlay_.tolerance + overlay_.width;
      const auto height = [&](float along) {
        const RangePixel& pixel = image_.pixels[image_.pixelAt(rim[i].at + along * rim[i].outward)];
        return pixel.isMeasured() ? rim[i].normal.dot(pixel.at - rim[i].at) : -INFINITY;
      };
      if (std::abs(height(-margin)) < margin && height(margin) < -overlay_.tolerance) add(rim[i].at, rim[i].outward);
    }
    const float in_view = std::min(1.0F, shareOf(on.size(), overlay_.seen().size()));
    const float charged = kJudge.pose_features + kJudge.window_features * std::max(0.0F, 1 - in_view);
    const float features = featuresOf(shared, std::max(sighting.tolerance, overlay_.width / scale_), 0.6F, 0.97F);
    const float chance_each = std::max(kJudge.finest, 1.48F * sighting.residual) / kJudge.look_alike;
    // Look-alikes nearly always differ somewhere, so the more is in view without a flaw, the better.
    const float flawless = kScan.flawless_bits * in_view * std::max(0.0F, 1 - flaws / kScan.first_flaw);
    return features > charged ? (features - charged) * surpriseOf(1, chance_each) * std::max(0.0F, 1 - flaws) + flawless
                              : 0;
  }

  const RangeImage& image_;
  const Setting& setting_;
  const TriangleTree& tree_;
  Overlay overlay_;
  const std::vector<Overlay::Cell>& cells_;
  Pose inward_;
  float scale_, pixel_area_;
};

}  // namespace

Sighting judgeSighting(const RangeImage& image, const Setting& setting, const Mesh& mesh, const TriangleTree& tree,
                       const Pose& pose) {
  return SightingJudge(image, setting, mesh, tree, pose).run();
}

}  // namespace pcl_copydetect
