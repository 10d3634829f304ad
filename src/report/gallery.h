#pragma once

#include "report/framing.h"
#include "report/html.h"

namespace pcl_copydetect::reports {

/// A labelled ring around a place on a figure, or only the label if the ball has no size.
struct Mark {
  std::string label;
  Ball ball;
  /// It is also shown through what hides it.
  bool always = false;
};

/// One picture to be drawn.
struct Panel {
  std::shared_ptr<const Figure> figure;
  ColourField colours;
  View view;
  std::string caption;
  bool with_triangles = false;
  std::vector<Mark> marks{};
};

/// Pictures that are read together, and that no page break parts.
struct Strip {
  enum Layout {
    kLarge,    ///< side by side, across the page
    kColumns,  ///< each pair one above the other, three across
    kSmall,    ///< side by side, for a long list
  };
  Layout layout = kLarge;
  std::string heading{};
  Html remark{};
  std::vector<Panel> panels{};

  /// Adds the model and the query, with their captions.
  void add(const Framing& framing, const std::array<ColourField, 2>& colours, const Shot& shot,
           const std::array<std::string, 2>& captions, bool with_triangles = false);
};

/// Draws all their panels, on all threads, and gives the markup of each strip.
std::vector<Html> galleryOf(const std::vector<Strip>& strips);

/// A square of a colour, and what it stands for.
Html keyOf(const Colour& colour, std::string_view meaning);

}  // namespace pcl_copydetect::reports
