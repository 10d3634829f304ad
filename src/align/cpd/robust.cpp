#include "align/cpd/robust.h"

#include "align/cpd/rigid.h"
#include "align/cpd/surface_fit.h"

namespace pcl_copydetect {
namespace {

/// Wide Gaussians have found their basin on levels of this many points.
constexpr std::size_t kBasinPoints = 1024;

struct Finalist {
  CpdRun run;
  Agreement agreement;

  /// One cloud lies wholly on the other, so no other pose can be better.
  bool isComplete() const { return agreement.shares.maxCoeff() > 0.93F && agreement.shares.minCoeff() > 0.02F; }
  /// It is a true overlap, though maybe not the largest.
  bool holds() const { return agreement.sharpness > 0.8F && agreement.shares.maxCoeff() > 0.2F; }
  bool yieldsTo(const Finalist& other) const {
    const bool explains_more = other.agreement.shares.sum() > 1.1F * agreement.shares.sum();
    return explains_more && (!holds() || other.isComplete());
  }
};

class Starts {
 public:
  explicit Starts(const CpdProblem& problem)
      : problem_(problem),
        fit_(problem),
        as_given_(problem.poseOf(problem.options.guess.value_or(Eigen::Affine3d::Identity()))) {}

  CpdRun run() {
    const CpdOptions& options = problem_.options;
    // Wide Gaussians make every pair of points correspond.
    const bool may_go_wide =
        options.max_distance / problem_.target.radius > 3 * std::sqrt(3 * widestMixture(as_given_).sigma2);
    Em<RigidModel> wide = rigidEm(problem_, problem_.start(), problem_.range);
    if (may_go_wide && !options.guess && !options.reject &&
        fit_.coincide(wide.run(kBasinPoints).mixture.pose, kBasinPoints)) {
      if (CpdRun run = wide.run(); fit_.coincide(run.mixture.pose, 32 * kBasinPoints)) return run;
    }
    Finalist best = finalistFrom({widestMixture(as_given_)});
    const auto offer = [&](const auto& start) {
      if (!may_go_wide || (best.isComplete() && best.agreement.shares.minCoeff() > 0.25F)) return;
      if (Finalist other = finalistFrom(start()); best.yieldsTo(other)) best = std::move(other);
    };
    offer([&] { return wide.run(kBasinPoints); });
    // Sizes that are made to agree are wrong for a part, so the scale that the clouds came with is tried too. And a
    // mixture explains all of its target, so the roles are exchanged for a source that is a part.
    const double scale = as_given_.linear().col(0).norm();
    const Eigen::Affine3d centred = options.guess ? as_given_ : Eigen::Affine3d(Eigen::Scaling(scale));
    if (problem_.range.low < problem_.range.high)
      offer([&] { return rigidEm(problem_, centred, {scale, scale}).run(kBasinPoints); });
    offer([&] {
      const CpdProblem exchanged(problem_.target, problem_.source, options);
      CpdRun run = rigidEm(exchanged, centred.inverse(), {1 / scale, 1 / scale}).run(kBasinPoints);
      run.mixture.pose = run.mixture.pose.inverse();
      return run;
    });
    return fit_.exactly(best.run);
  }

 private:
  Finalist finalistFrom(const CpdRun& start) const {
    const CpdRun run = fit_.roughly(start);
    return {run, run.stop == CpdStop::kNoOverlap ? Agreement{{0, 0}, 0} : fit_.agreementAt(run.mixture.pose)};
  }

  const CpdProblem& problem_;
  SurfaceFit fit_;
  /// The guess, or the clouds as they lie.
  Eigen::Affine3d as_given_;
};

}  // namespace

CpdResult alignRobustly(const CpdProblem& problem) {
  return resultOf(problem, Starts(problem).run());
}

}  // namespace pcl_copydetect
