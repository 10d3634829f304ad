#pragma once

#include <pcl_copydetect/compare.h>

#include "shape/shape.h"

namespace pcl_copydetect {

/// Gives corresponding places of a deformed pair the same colour.
class PlaceColours {
 public:
  PlaceColours(const Shape& model, const Shape& query, const Match& match);

  /// Red, green and blue for each of these points, in that shape's frame. Grey where there is no counterpart.
  std::vector<std::uint8_t> onModel(const Points& points) const { return coloursOf(points, of_model_); }
  std::vector<std::uint8_t> onQuery(const Points& points) const { return coloursOf(points, of_query_); }

 private:
  std::vector<std::uint8_t> coloursOf(const Points& points, const Points& landmarks) const;

  Points of_model_, of_query_;
};

}  // namespace pcl_copydetect
