#pragma once

#include <pcl_copydetect/evaluation.h>

#include <string>
#include <vector>

// Figures of merit for rankings. A higher score means a likelier match.
namespace pcl_copydetect {

/// The chance that item `truth` is among the first `k`, if ties fall at random.
double chanceInTop(const std::vector<double>& scores, std::size_t truth, std::size_t k);

/// A pair counts as a copy if its score is at least the threshold.
Separation separate(std::vector<double> of_copies, std::vector<double> of_others);

/// `relevant` goes down the whole ranking.
RankingQuality qualityOf(const std::vector<bool>& relevant);

/// A line chart whose y axis goes from 0 to 1.
std::string plotAsSvg(const std::string& title, const std::string& x_label, const std::vector<Curve>& curves);

}  // namespace pcl_copydetect
