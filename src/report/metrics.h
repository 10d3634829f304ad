#pragma once

#include <array>
#include <string>
#include <vector>

// Figures of merit for rankings. A higher score means a likelier match.
namespace pcl_copydetect {

/// The chance that item `truth` is among the first `k`, if ties fall at random.
double chanceInTop(const std::vector<double>& scores, std::size_t truth, std::size_t k);

struct Curve {
  std::string name;
  std::vector<std::array<double, 2>> points;
};

/// The true and false positive rates at each threshold, and the threshold at which they are farthest apart.
struct Separation {
  Curve true_rate{"true positive rate", {}}, false_rate{"false positive rate", {}};
  double threshold = 0, tpr = 0, fpr = 0;
};

/// A pair counts as a copy if its score is at least the threshold.
Separation separate(std::vector<double> of_copies, std::vector<double> of_others);

struct RankingQuality {
  double average_precision = 0, ndcg = 0;
  /// The best precision at a recall of at least 0, 0.1 and so on up to 1.
  std::array<double, 11> precisions{};
};

/// `relevant` goes down the whole ranking.
RankingQuality qualityOf(const std::vector<bool>& relevant);

/// A line chart whose y axis goes from 0 to 1.
std::string plotAsSvg(const std::string& title, const std::string& x_label, const std::vector<Curve>& curves);

}  // namespace pcl_copydetect
