#pragma once

#include <deque>
#include <utility>

#include "align/cpd/anderson.h"
#include "align/cpd/problem.h"

namespace pcl_copydetect {

/// One iteration from some state.
template <typename State>
struct EmStep {
  State next;
  /// Of the state that it started from: the sum of P, and the negative log-likelihood for each target point.
  double mass, cost;
};

/// The EM loop of every model, on coarse levels while the Gaussians are wide, and with extrapolated steps. A Model has
/// a State, which is or extends a Mixture; step(state, levels); and chartAt(state), in which the distance between two
/// states' vectors is about how far apart they put the points.
template <typename Model>
class Em {
 public:
  using State = typename Model::State;

  /// The problem must outlive this.
  Em(const CpdProblem& problem, Model model, State start)
      : problem_(problem), model_(std::move(model)), state_(std::move(start)), levels_(problem.source, problem.target) {
    refineLevels(false);
  }

  /// Pauses before it would work on a level with more points than this. It can be called again.
  CpdRun run(std::size_t most_points = SIZE_MAX) {
    while (!stop_ && iterations_ < problem_.options.max_iterations &&
           (iterations_ == 0 || std::max(levels_.source().tree.size(), levels_.target().tree.size()) <= most_points)) {
      stop_ = iterate();
      problem_.report(++iterations_);
    }
    return {{state().pose, state().sigma2}, iterations_, stop_.value_or(CpdStop::kIterationLimit)};
  }

  const State& state() const { return fallback_ ? *fallback_ : state_; }
  const Model& model() const { return model_; }

 private:
  bool refineLevels(bool converged) {
    if (!levels_.refine(state_.sigma2, state_.scale(), converged)) return false;
    steps_.clear();
    last_cost_ = INFINITY;
    return true;
  }

  std::optional<CpdStop> iterate() {
    EmStep<State> step = model_.step(state_, levels_);
    std::optional<State> fallback = std::exchange(fallback_, std::nullopt);
    if (fallback && !(step.cost <= last_cost_ + 1e-5)) {  // the leap made things worse
      state_ = std::move(*fallback);
      steps_.clear();
      return std::nullopt;
    }
    if (!(step.mass > 1e-6)) return CpdStop::kNoOverlap;
    last_cost_ = step.cost;
    const State from = std::exchange(state_, std::move(step.next));
    if (state_.sigma2 <= kLeastSigma2 && levels_.isOnAllPoints()) return CpdStop::kExactFit;
    if (watch_.areMet(problem_, from.pose, state_.pose, state_.sigma2)) return CpdStop::kConverged;

    const auto chart = model_.chartAt(from);
    const double sigma = std::sqrt(from.sigma2);
    if ((chart.toVector(state_) - chart.toVector(from)).norm() < problem_.options.tolerance * sigma) {
      if (!levels_.isWorthRefining(state_.sigma2, state_.scale())) return CpdStop::kConverged;
      refineLevels(true);
    } else if (!refineLevels(false) && problem_.options.accelerate) {
      steps_.emplace_back(from, state_);
      if (steps_.size() > kStepsRemembered) steps_.pop_front();
      Eigen::MatrixXd starts(chart.toVector(from).size(), steps_.size()), ends(starts);
      for (Eigen::Index i = 0; i < starts.cols(); ++i) {
        starts.col(i) = chart.toVector(steps_[i].first);
        ends.col(i) = chart.toVector(steps_[i].second);
      }
      if (const std::optional<Eigen::VectorXd> leap = extrapolated(starts, ends, sigma))
        fallback_ = std::exchange(state_, chart.toState(*leap));
    }
    return std::nullopt;
  }

  const CpdProblem& problem_;
  Model model_;
  State state_;
  std::optional<State> fallback_;  ///< the plain EM step, while state_ is an untested leap
  double last_cost_ = INFINITY;
  LevelSchedule levels_;
  std::deque<std::pair<State, State>> steps_;
  EpsilonWatch watch_;
  int iterations_ = 0;
  std::optional<CpdStop> stop_;
};

}  // namespace pcl_copydetect
