#include <pcl_copydetect/cpd.h>

#include <Eigen/Dense>
#include <deque>
#include <utility>

#include "align/cpd/expectation.h"
#include "base/parallel.h"
#include "base/svd.h"

namespace pcl_copydetect {
namespace {

/// Normalised points are floats, so offsets below this are rounding.
constexpr double kLeastSigma2 = 1e-12;

struct ScaleRange {
  double low, high;
  double clamp(double scale) const { return std::clamp(scale, low, high); }
};

/// The M-step, as a correction in the source's frame. It is worked out from the offsets e, so that sigma^2 is no
/// difference of large numbers.
Mixture maximise(const CpdMoments& sums, const Mixture& old, const ScaleRange& range) {
  const Eigen::Vector3d mean_x = sums.x / sums.mass, mean_e = sums.e / sums.mass;
  const Eigen::Matrix3d xx = sums.xx / sums.mass - mean_x * mean_x.transpose();
  const Eigen::Matrix3d xe = sums.xe / sums.mass - mean_x * mean_e.transpose();
  const double ee = sums.ee / sums.mass - mean_e.squaredNorm(), yy = xx.trace() + 2 * xe.trace() + ee;
  // The small multiple of the identity leaves directions that the points do not fix, as around a line, unturned.
  const Eigen::Matrix3d a = xx + xe;
  const Svd svd(a + 1e-9 * yy * Eigen::Matrix3d::Identity());
  const Eigen::Matrix3d rotation =
      svd.u * Eigen::Vector3d(1, 1, svd.turn().determinant()).asDiagonal() * svd.v.transpose();
  const double fit = (a.transpose() * rotation).trace(), old_scale = old.scale();
  const double scale = yy > 0 ? range.clamp(old_scale * fit / yy) / old_scale : 1;

  Eigen::Affine3d step(scale * rotation);
  step.translation() = mean_x - step.linear() * (mean_x + mean_e);
  const double residual2 = xx.trace() - 2 * scale * fit + scale * scale * yy;
  return {old.pose * step, std::max(kLeastSigma2, old_scale * old_scale * residual2 / 3)};
}

/// A mixture as a vector, relative to a fixed one, in which steps can be measured and extrapolated.
class Chart {
 public:
  using Vector = Eigen::Matrix<double, 8, 1>;

  explicit Chart(const Mixture& base) : turn_(base.pose.linear() / base.scale()), sigma_(std::sqrt(base.sigma2)) {}

  Vector toVector(const Mixture& mixture) const {
    const Eigen::AngleAxisd turn(Eigen::Matrix3d(mixture.pose.linear() / mixture.scale() * turn_.transpose()));
    Vector vector;
    vector << turn.angle() * turn.axis(), mixture.pose.translation(), std::log(mixture.scale()),
        sigma_ * std::log(mixture.sigma2) / 2;
    return vector;
  }

  Mixture toMixture(const Vector& vector, const ScaleRange& range) const {
    const Eigen::AngleAxisd turn(vector.head<3>().norm(), vector.head<3>().normalized());
    Mixture mixture{Eigen::Affine3d(range.clamp(std::exp(vector[6])) * turn.toRotationMatrix() * turn_),
                    std::max(kLeastSigma2, std::exp(2 * vector[7] / sigma_))};
    mixture.pose.translation() = vector.segment<3>(3);
    return mixture;
  }

 private:
  Eigen::Matrix3d turn_;
  double sigma_;
};

/// Anderson acceleration: EM creeps along smooth surfaces, and its last few steps tell where it is heading.
class Extrapolator {
 public:
  void clear() { steps_.clear(); }

  std::optional<Mixture> next(const Mixture& from, const Mixture& to, const ScaleRange& range) {
    steps_.emplace_back(from, to);
    if (steps_.size() > 6) steps_.pop_front();
    if (steps_.size() < 2) return std::nullopt;
    const Chart chart(from);
    const Chart::Vector end = chart.toVector(to), stride = end - chart.toVector(from);
    Eigen::MatrixXd ends(8, steps_.size() - 1), strides(8, steps_.size() - 1);
    for (Eigen::Index i = 0; i < ends.cols(); ++i) {
      ends.col(i) = chart.toVector(steps_[i].second) - end;
      strides.col(i) = ends.col(i) + end - chart.toVector(steps_[i].first) - stride;
    }
    Eigen::MatrixXd normal = strides.transpose() * strides;
    normal.diagonal() *= 1 + 1e-6;
    Chart::Vector leap = -ends * normal.ldlt().solve(strides.transpose() * stride);
    if (!leap.allFinite()) return std::nullopt;
    // While steps still grow, the estimate points backwards; then the last step is lengthened instead.
    if (leap.dot(stride) < 0 && leap.norm() > stride.norm()) leap = 2 * stride;
    // A short leap cannot skip the wide Gaussians that find the right basin.
    const double sigma = std::sqrt(from.sigma2);
    leap /= std::max({1.0, leap.head<7>().norm() / sigma, std::abs(leap[7]) / (0.15 * sigma)});
    return chart.toMixture(end + leap, range);
  }

 private:
  std::deque<std::pair<Mixture, Mixture>> steps_;
};

class Registration {
 public:
  Registration(const CpdCloud& source, const CpdCloud& target, const CpdOptions& options)
      : source_(source), target_(target), options_(options) {
    const double unit = source.radius / target.radius;
    range_ = options.max_scale > 0 ? ScaleRange{std::max(1e-9, options.min_scale * unit), options.max_scale * unit}
                                   : ScaleRange{0.1, 10};
    if (options.guess) {
      mixture_.pose = target.toInput().inverse() * *options.guess * source.toInput();
      const Svd svd(mixture_.pose.linear());
      const double scale = svd.factors.mean();
      if (options.max_scale == 0) range_ = {std::min(range_.low, scale), std::max(range_.high, scale)};
      mixture_.pose.linear() = scale * svd.turn();
    }
    mixture_.pose.linear() *= range_.clamp(mixture_.scale()) / mixture_.scale();
    // The mean squared distance over all pairs, from the clouds' moments.
    mixture_.sigma2 = (1 + std::pow(mixture_.scale(), 2) + mixture_.pose.translation().squaredNorm()) / 3;
    levels_ = {source.levels.size() - 1, target.levels.size() - 1};
    refineLevels(false);
  }

  CpdResult run() {
    CpdResult result;
    std::optional<CpdStop> stop;
    while (!stop && result.iterations < options_.max_iterations) {
      stop = iterate();
      ++result.iterations;
      if (options_.progress && !options_.progress(result.iterations, options_.max_iterations)) throw Cancelled();
    }
    const Mixture& mixture = fallback_ ? *fallback_ : mixture_;
    result.stop = stop.value_or(CpdStop::kIterationLimit);
    result.transform = target_.toInput() * mixture.pose * source_.toInput().inverse();
    result.scale = mixture.scale() * target_.radius / source_.radius;
    result.sigma = std::sqrt(mixture.sigma2) * target_.radius;
    return result;
  }

 private:
  bool onAllPoints() const { return levels_[0] == 0 && levels_[1] == 0; }

  /// Moves to finer levels where the Gaussians have become narrow enough to see a level's blur.
  void refineLevels(bool converged) {
    constexpr double kMostBlur = 0.5;  // of sigma^2
    const auto before = levels_;
    const std::array<const CpdCloud*, 2> clouds{&source_, &target_};
    for (std::size_t i = 0; i < 2; ++i) {
      const double limit = kMostBlur * mixture_.sigma2 / (i == 0 ? std::pow(mixture_.scale(), 2) : 1);
      if (converged && levels_[i] > 0 && worthRefining()) --levels_[i];
      while (levels_[i] > 0 && clouds[i]->levels[levels_[i]].blur2 > limit) --levels_[i];
    }
    if (levels_ == before) return;
    extrapolator_.clear();
    last_cost_ = INFINITY;
  }

  /// With wide Gaussians on large clouds, all pairs would take quadratic time to change nothing that matters.
  bool worthRefining() const {
    constexpr double kUnseenBlur = 0.02;
    const CpdLevel &source = source_.levels[levels_[0]], &target = target_.levels[levels_[1]];
    const double blur2 = std::max(source.blur2 * std::pow(mixture_.scale(), 2), target.blur2);
    return !onAllPoints() && (blur2 > kUnseenBlur * mixture_.sigma2 || source_.size() * target_.size() < 30'000'000);
  }

  std::optional<CpdStop> iterate() {
    const double outlier = outlierTerm(mixture_.sigma2, options_.outlier_weight, source_.size(), target_.size());
    const CpdMoments sums = expect(source_.levels[levels_[0]], target_.levels[levels_[1]], mixture_, outlier);
    const double cost = sums.cost / static_cast<double>(target_.size()) + 1.5 * std::log(mixture_.sigma2);
    const std::optional<Mixture> fallback = std::exchange(fallback_, std::nullopt);
    if (fallback && !(cost <= last_cost_ + 1e-5)) {  // the leap made things worse
      mixture_ = *fallback;
      extrapolator_.clear();
      return std::nullopt;
    }
    if (!(sums.mass > 1e-6)) return CpdStop::kNoOverlap;
    last_cost_ = cost;
    const Mixture from = std::exchange(mixture_, maximise(sums, mixture_, range_));
    if (mixture_.sigma2 <= kLeastSigma2 && onAllPoints()) return CpdStop::kExactFit;

    const Chart chart(from);
    const double stride = (chart.toVector(mixture_) - chart.toVector(from)).norm() / std::sqrt(from.sigma2);
    if (stride < options_.tolerance) {
      if (!worthRefining()) return CpdStop::kConverged;
      refineLevels(true);
      return std::nullopt;
    }
    const auto levels = levels_;
    refineLevels(false);
    if (!options_.accelerate || levels != levels_) return std::nullopt;
    if (const std::optional<Mixture> leap = extrapolator_.next(from, mixture_, range_)) {
      fallback_ = std::exchange(mixture_, *leap);
    }
    return std::nullopt;
  }

  const CpdCloud& source_;
  const CpdCloud& target_;
  const CpdOptions& options_;
  ScaleRange range_{};
  Mixture mixture_;
  std::optional<Mixture> fallback_;  ///< the plain EM step, while mixture_ is an untested leap
  double last_cost_ = INFINITY;
  std::array<std::size_t, 2> levels_{};
  Extrapolator extrapolator_;
};

void check(const CpdOptions& options) {
  if (!(options.outlier_weight >= 0 && options.outlier_weight < 1)) {
    throw Error("the outlier weight must be at least 0 and below 1");
  }
  if (!(options.min_scale >= 0 && options.min_scale <= options.max_scale)) {
    throw Error("the scale's bounds must not be negative, and the lower must not exceed the upper");
  }
  if (options.max_iterations < 1 || !(options.tolerance >= 0)) {
    throw Error("the iteration limit must be positive, and the tolerance must not be negative");
  }
  if (options.guess && !(options.guess->matrix().allFinite() && options.guess->linear().determinant() != 0)) {
    throw Error("the guess must be finite and invertible");
  }
}

}  // namespace

std::string_view toString(CpdStop stop) {
  constexpr std::array<std::string_view, 4> kNames{"converged", "exact fit", "iteration limit", "no overlap"};
  return kNames.at(static_cast<std::size_t>(stop));
}

CpdResult alignByCpd(const std::vector<Eigen::Vector3d>& source, const std::vector<Eigen::Vector3d>& target,
                     const CpdOptions& options) {
  check(options);
  std::array<std::optional<CpdCloud>, 2> clouds;
  parallelFor(2, [&](std::size_t i) {
    clouds[i].emplace(i == 0 ? source : target, i == 0 ? "source" : "target", options.accelerate);
  });
  return Registration(*clouds[0], *clouds[1], options).run();
}

}  // namespace pcl_copydetect
