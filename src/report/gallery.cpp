#include "report/gallery.h"

namespace pcl_copydetect::reports {
namespace {

struct Format {
  std::string_view style;
  /// Enough for 240 dots an inch on paper, unless it is small.
  int height;
};

constexpr std::array<Format, 3> kFormats{{{"large", 630}, {"columns", 420}, {"small", 168}}};

Html markOn(const Picture& picture, const Camera& camera, const View& view, const Mark& mark) {
  const Eigen::Vector3f at = view * mark.ball.centre;
  const std::size_t pixel = camera.pixelOf(camera.project(at));
  const float radius = mark.ball.radius * scaleOf(view);
  if (pixel == camera.size() || (!mark.always && at.z() > picture.depths[pixel] + 0.08F)) return {};
  const Html place = html("left:{:.0f}%;top:{:.0f}%", 50 + 50 * at.x() / kAspect, 50 + 50 * at.y());

  if (radius == 0) return html(R"(<span class="pin" style="{}">{}</span>)", place, mark.label);
  return html(R"(<span class="ring" style="{};width:{:.0f}%"><span class="pin">{}</span></span>)", place,
              std::max(5.0F, 115 * radius / kAspect), mark.label);
}

Html drawn(const Panel& panel, int height) {
  const Picture picture =
      pictureOf(*panel.figure, panel.colours, panel.view, {.height = height, .with_triangles = panel.with_triangles});
  Html marks;
  for (const Mark& mark : panel.marks) marks += markOn(picture, cameraOf(height), panel.view, mark);
  return html(
      R"(<figure><figcaption>{0}</figcaption><div><img alt="{0}" src="data:image/jpeg;base64,{1}">{2}</div></figure>)",
      panel.caption, Html{base64(picture.jpeg)}, marks);
}

}  // namespace

void Strip::add(const Framing& framing, const std::array<ColourField, 2>& colours, const Shot& shot,
                const std::array<std::string, 2>& captions, bool with_triangles) {
  for (std::size_t i = 0; i < 2; ++i) {
    panels.push_back({.figure = framing.figures()[i],
                      .colours = colours[i],
                      .view = i == 0 ? shot.model : shot.query,
                      .caption = captions[i],
                      .with_triangles = with_triangles});
  }
}

std::vector<Html> galleryOf(const std::vector<Strip>& strips) {
  std::vector<std::vector<Html>> pictures(strips.size());
  parallelFor(strips.size(), [&](std::size_t i) {
    pictures[i].resize(strips[i].panels.size());
    parallelFor(pictures[i].size(), [&](std::size_t k) {
      pictures[i][k] = drawn(strips[i].panels[k], kFormats.at(strips[i].layout).height);
    });
  });
  std::vector<Html> gallery(strips.size());
  for (std::size_t i = 0; i < strips.size(); ++i) {
    const Strip& strip = strips[i];
    if (strip.panels.empty()) continue;
    gallery[i] += html(R"(<section class="strip">)");
    if (!strip.heading.empty()) gallery[i] += html("<h3>{}</h3>", strip.heading);
    gallery[i] += html(R"(<div class="{}">)", kFormats.at(strip.layout).style);
    for (const Html& picture : pictures[i]) gallery[i] += picture;
    gallery[i] += html("</div>");
    if (!strip.remark.markup.empty()) gallery[i] += html(R"(<div class="remark">{}</div>)", strip.remark);
    gallery[i] += html("</section>\n");
  }
  return gallery;
}

Html keyOf(const Colour& colour, std::string_view meaning) {
  return html(R"(<span class="key"><i style="background:rgb({:.0f},{:.0f},{:.0f});"></i>{}</span> )", colour[0],
              colour[1], colour[2], meaning);
}

}  // namespace pcl_copydetect::reports
