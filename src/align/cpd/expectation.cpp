#include "align/cpd/expectation.h"

#include <optional>

#include "align/cpd/kernels.h"
#include "base/parallel.h"

namespace pcl_copydetect {
namespace {

/// Affinities under e^-kCutoff of a column's total are dropped.
constexpr double kCutoff = 9.5;

/// The Gaussians as seen in the source's frame, where the source's tree stays valid for every pose.
class SourceView {
 public:
  SourceView(const CpdLevel& source, const Mixture& mixture, double outlier_term)
      : source_(source),
        to_source_(mixture.pose.inverse()),
        width2_(2 * mixture.sigma2 / (mixture.scale() * mixture.scale())),
        log_outlier_(std::log(outlier_term)) {}

  Eigen::Vector3f place(const Eigen::Vector3f& target) const {
    return (to_source_ * target.cast<double>()).cast<float>();
  }
  float max_distance2(float shift) const { return static_cast<float>(kCutoff * width2_) + shift * 1.00001F; }
  double exponentOf(float shift) const { return shift / width2_; }
  /// c, on the scale of affinities that `shift` has raised.
  double outlierTerm(float shift) const { return std::exp(log_outlier_ + exponentOf(shift)); }

  /// The squared distance to the nearest source point, by which a far point's affinities are raised so that they
  /// neither underflow nor fall to the cutoff. Nothing if the point is an outlier for certain.
  std::optional<float> shiftFor(const Eigen::Vector3f& point) const {
    Neighbour nearest{};
    const double limit2 = width2_ * (kCutoff + std::max(0.0, -log_outlier_));
    if (source_.tree.nearest(point, static_cast<float>(std::sqrt(limit2)), &nearest, 1) == 0) return std::nullopt;
    return nearest.distance2;
  }

  /// Calls visit(indices, affinities, count) with the source points that matter to a point.
  template <typename Visit>
  void withAffinities(const Eigen::Vector3f& point, float shift, const Visit& visit) {
    const GaussianField field = fieldNear(Eigen::AlignedBox3f(point), max_distance2(shift));
    sources_.resize(std::max(sources_.size(), (field.near_count + 1) * kPointsPerLeaf));
    affinities_.resize(sources_.size());
    visit(
        sources_.data(), affinities_.data(),
        kernels::listGaussians(field, point.data(), shift, max_distance2(shift), sources_.data(), affinities_.data()));
  }

  GaussianField fieldNear(const Eigen::AlignedBox3f& box, float max_distance2) {
    source_.tree.leavesNear(box, std::sqrt(max_distance2), near_);
    return {source_.tree.leaves().data(), source_.weights.data(), near_.data(), near_.size(),
            static_cast<float>(M_LOG2E / width2_)};
  }

 private:
  const CpdLevel& source_;
  Eigen::Affine3d to_source_;
  double width2_;
  double log_outlier_;
  std::vector<std::uint32_t> near_, sources_;
  std::vector<float> affinities_;
};

/// What normalises a column of P: its weight over its total, on the scale of affinities that `shift` has raised.
struct ColumnScale {
  float share = 0, shift = 0;
};

void addLeaf(SourceView& view, const CpdLevel& target, std::size_t leaf, CpdMoments& moments, ColumnScale* scales) {
  const std::size_t first = leaf * kPointsPerLeaf, count = std::min(kPointsPerLeaf, target.tree.size() - first);
  std::array<Eigen::Vector3f, kPointsPerLeaf> points;
  PointLeaf placed{};
  Eigen::AlignedBox3f box;
  for (std::size_t i = 0; i < kPointsPerLeaf; ++i) {
    points[i] = view.place(target.tree.point(first + std::min(i, count - 1)));
    for (int axis = 0; axis < 3; ++axis) placed.at[axis][i] = points[i][axis];
    box.extend(points[i]);
  }
  LeafFloats shift{};
  GaussianSums sums{};
  const auto sum_within = [&](float max_distance2) {
    kernels::sumGaussians(view.fieldNear(box, max_distance2), placed, shift, box.min().data(), box.max().data(),
                          max_distance2, sums);
  };
  sum_within(view.max_distance2(0));

  // Where a point has little near it, what was cut off may matter, and the leaf is summed again with a wider reach.
  constexpr double kWeak = 0.02;
  const double outlier = view.outlierTerm(0);
  float widest = 0;
  std::array<bool, kPointsPerLeaf> alone{};
  for (std::size_t i = 0; i < count; ++i) {
    if (sums.mass[i] + outlier >= kWeak) continue;
    const std::optional<float> own = view.shiftFor(points[i]);
    alone[i] = !own;
    shift[i] = own.value_or(0);
    widest = std::max(widest, shift[i]);
  }
  if (widest > 0) sum_within(view.max_distance2(widest));

  for (std::size_t i = 0; i < count; ++i) {
    // The kernel's affinities never quite reach 0, which would outweigh c when sigma is tiny.
    if (alone[i]) {
      moments.cost -= target.weights[first + i] * std::log(outlier + 1e-300);
      continue;
    }
    const double total = sums.mass[i] + (shift[i] > 0 ? view.outlierTerm(shift[i]) : outlier) + 1e-300;
    const double share = target.weights[first + i] / total, mass = share * sums.mass[i];
    if (scales != nullptr) scales[first + i] = {static_cast<float>(share), shift[i]};
    const Eigen::Vector3d x = points[i].cast<double>();
    const Eigen::Vector3d e = share * Eigen::Vector3d(sums.offset[0][i], sums.offset[1][i], sums.offset[2][i]);
    moments.mass += mass;
    moments.x += mass * x;
    moments.e += e;
    moments.xx.noalias() += mass * x * x.transpose();
    moments.xe.noalias() += x * e.transpose();
    moments.ee += share * sums.distance2[i];
    moments.cost += target.weights[first + i] * (view.exponentOf(shift[i]) - std::log(total));
  }
}

CpdMoments sumColumns(const CpdLevel& source, const CpdLevel& target, const Mixture& mixture, double outlier_term,
                      ColumnScale* scales) {
  const std::size_t leaves = target.tree.leaves().size(), chunk = std::clamp<std::size_t>(leaves / 64, 4, 64);
  std::vector<CpdMoments> parts(chunkCount(leaves, chunk));
  parallelChunks(leaves, chunk, [&](std::size_t begin, std::size_t end) {
    SourceView view(source, mixture, outlier_term);
    CpdMoments part;
    for (std::size_t leaf = begin; leaf < end; ++leaf) addLeaf(view, target, leaf, part, scales);
    parts[begin / chunk] = part;
  });
  CpdMoments sum;
  for (const CpdMoments& part : parts) {
    sum.mass += part.mass;
    sum.x += part.x;
    sum.e += part.e;
    sum.xx += part.xx;
    sum.xe += part.xe;
    sum.ee += part.ee;
    sum.cost += part.cost;
  }
  return sum;
}

}  // namespace

double outlierTerm(double sigma2, double outlier_weight, std::size_t m, std::size_t n) {
  return std::pow(2 * M_PI * sigma2, 1.5) * outlier_weight / (1 - outlier_weight) * static_cast<double>(m) /
         static_cast<double>(n);
}

CpdMoments expect(const CpdLevel& source, const CpdLevel& target, const Mixture& mixture, double outlier_term) {
  return sumColumns(source, target, mixture, outlier_term, nullptr);
}

RowSums expectByRow(const CpdLevel& moved, const CpdLevel& target, double sigma2, double outlier_term) {
  const Mixture mixture{Eigen::Affine3d::Identity(), sigma2};
  std::vector<ColumnScale> scales(target.weights.size());
  RowSums result{sumColumns(moved, target, mixture, outlier_term, scales.data()),
                 Eigen::Matrix4Xf(4, moved.weights.size())};
  // With the columns' scales known, a row is the same sum with the roles exchanged.
  std::vector<float> shares;
  for (const ColumnScale& scale : scales) shares.push_back(scale.shift > 0 ? 0 : scale.share);
  parallelChunks(moved.tree.leaves().size(), 16, [&](std::size_t begin, std::size_t end) {
    SourceView view(target, mixture, outlier_term);
    for (std::size_t leaf = begin; leaf < end; ++leaf) {
      const std::size_t first = leaf * kPointsPerLeaf, count = std::min(kPointsPerLeaf, moved.tree.size() - first);
      PointLeaf points = moved.tree.leaves()[leaf];
      Eigen::AlignedBox3f box;
      for (std::size_t i = 0; i < kPointsPerLeaf; ++i) {
        if (i >= count) setLane(points.at, i, laneOf(points.at, 0));
        box.extend(laneOf(points.at, i));
      }
      GaussianField field = view.fieldNear(box, view.max_distance2(0));
      field.weights = shares.data();
      GaussianSums sums{};
      kernels::sumGaussians(field, points, {}, box.min().data(), box.max().data(), view.max_distance2(0), sums);
      for (std::size_t i = 0; i < kPointsPerLeaf; ++i)
        result.rows.col(static_cast<Eigen::Index>(first + i)) << laneOf(sums.offset, i), sums.mass[i];
    }
  });
  // The few columns that reach farther than the cutoff.
  SourceView view(moved, mixture, outlier_term);
  for (std::size_t n = 0; n < target.tree.size(); ++n) {
    if (scales[n].shift == 0) continue;
    const Eigen::Vector3f point = target.tree.point(n);
    view.withAffinities(
        point, scales[n].shift, [&](const std::uint32_t* sources, const float* affinities, std::size_t count) {
          for (std::size_t i = 0; i < count; ++i)
            result.rows.col(sources[i]) +=
                scales[n].share * affinities[i] * (point - moved.tree.point(sources[i])).homogeneous().eval();
        });
  }
  result.rows *= Eigen::VectorXf::Map(moved.weights.data(), result.rows.cols()).asDiagonal();
  return result;
}

void forEachColumn(const CpdLevel& source, const CpdLevel& target, const Mixture& mixture, double outlier_term,
                   const std::function<void(const PosteriorColumn&)>& visit) {
  parallelChunks(target.tree.size(), 256, [&](std::size_t begin, std::size_t end) {
    SourceView view(source, mixture, outlier_term);
    for (std::size_t n = begin; n < end; ++n) {
      const Eigen::Vector3f point = view.place(target.tree.point(n));
      const std::optional<float> shift = view.shiftFor(point);
      if (!shift) {
        visit({n, nullptr, nullptr, 0});
        continue;
      }
      view.withAffinities(point, *shift, [&](const std::uint32_t* sources, float* values, std::size_t size) {
        auto column = Eigen::VectorXf::Map(values, static_cast<Eigen::Index>(size));
        column *= static_cast<float>(1 / (column.sum() + view.outlierTerm(*shift) + 1e-30));
        visit({n, sources, values, size});
      });
    }
  });
}

}  // namespace pcl_copydetect
