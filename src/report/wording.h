#pragma once

#include "report/illustration.h"

namespace pcl_copydetect::reports {

/// A finding in plain words. They say what the shapes have in common, and never who took it from whom.
struct Wording {
  /// A word or two, and the class that gives them their colour.
  std::string_view badge, tone;
  Html headline{}, summary{};
  /// Rows of definition lists: a reader's questions with their answers, the figures, and the files.
  Html answers{}, measures{}, files{};
  /// What must not be concluded from it.
  std::string_view limits{};
};

/// Without `in_full`, the answers are left out and the summary has their gist.
Wording wordingOf(const ReportItem& item, const Illustration& illustration, bool in_full);

/// What the estimates of chance in a list of matches are worth.
Html caveatsOfMatches();

}  // namespace pcl_copydetect::reports
