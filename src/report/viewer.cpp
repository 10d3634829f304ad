#include "report/viewer.h"

#include <map>
#include <queue>

namespace pcl_copydetect::reports {
namespace {

const std::string_view kThree =
#include "three.min.js.inc"
    ;
const std::string_view kViewer =
#include "viewer.js.inc"
    ;

/// A mesh or cloud with a colour at each vertex.
class Painted {
 public:
  Painted(const Shape& shape, const ColourField& field, std::size_t budget) : shape_(shape), field_(field) {
    std::vector<Triangle> triangles = simplified(shape.vertices(), shape.triangles(), budget * 2 / 3, 0.01F);
    if (triangles.size() > 2 * budget) triangles = clustered(shape.vertices(), triangles, 2 * budget);
    is_simplified = shape.isMesh() ? triangles.size() < shape.triangles().size() : shape.vertices().size() > budget;
    if (!shape.isMesh()) {
      const std::vector<std::uint32_t> order = spreadOrder(shape.vertices().size());
      for (std::size_t i = 0; i < std::min(budget, order.size()); ++i) add(shape.vertices()[order[i]]);
    } else if (triangles.empty()) {  // a heap of specks
      for (std::size_t i = 0; i < std::min(budget, shape.samples().size()); ++i) add(shape.samples()[i].at);
    } else {
      const Mesh used = compacted(shape.vertices(), std::move(triangles));
      for (const Eigen::Vector3f& vertex : used.vertices) add(vertex);
      cut(used.triangles, budget);
    }
  }

  Mesh mesh;
  std::vector<Colour> colours;
  bool is_simplified = false;

 private:
  std::uint32_t add(const Eigen::Vector3f& point) {
    mesh.vertices.push_back(point);
    colours.push_back(colourAt(point));
    return colours.size() - 1;
  }

  /// Halves the longest edge of whichever triangle is most wrongly coloured.
  void cut(const std::vector<Triangle>& triangles, std::size_t budget) {
    for (const Triangle& triangle : triangles) push(triangle);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    while (queue_.size() < budget && queue_.top().first > 1e-5F) {
      const auto [a, b, c] = queue_.top().second;
      queue_.pop();
      const auto [middle, is_new] = middles.try_emplace(std::minmax(a, b));
      if (is_new) middle->second = add((mesh.vertices[a] + mesh.vertices[b]) / 2);
      push({a, middle->second, c});
      push({middle->second, b, c});
    }
    for (; !queue_.empty(); queue_.pop()) mesh.triangles.push_back(queue_.top().second);
  }

  /// Of the shape's true surface, which a simplified triangle is a little off.
  Colour colourAt(const Eigen::Vector3f& point) const {
    const std::optional<ClosestPoint> own = shape_.isMesh() ? shape_.closest(point, 0.1F) : std::nullopt;
    return field_(own ? own->at : point);
  }

  void push(Triangle t) {
    const Points& at = mesh.vertices;
    const auto length = [&](int k) { return (at[t[k]] - at[t[(k + 1) % 3]]).norm(); };
    std::ranges::rotate(t, t.begin() + std::ranges::max({0, 1, 2}, {}, length));
    const Colour middle = colourAt((at[t[0]] + at[t[1]] + at[t[2]]) / 3);
    float error = 0;
    for (const std::uint32_t corner : t) error += (colours[corner] - middle).abs().mean() / 255;
    const float area = (at[t[1]] - at[t[0]]).cross(at[t[2]] - at[t[0]]).norm();
    // A very large triangle may hide a patch that its corners and centre all miss.
    queue_.emplace(area * (error + (area > 0.02F ? 0.05F : 0)), t);
  }

  const Shape& shape_;
  const ColourField& field_;
  std::priority_queue<std::pair<float, Triangle>> queue_;
};

template <typename Number>
Html packed(const std::vector<Number>& numbers) {
  return {base64({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)})};
}

Html embedded(const ViewedShape& viewed, std::size_t budget) {
  Painted painted(viewed.shape, viewed.colours, budget);
  // The viewer has y up and z towards the eye.
  const Pose pose = Eigen::Scaling(1.0F, -1.0F, -1.0F) * viewed.view;
  for (Eigen::Vector3f& vertex : painted.mesh.vertices) vertex = pose * vertex;
  std::vector<std::uint8_t> colours;
  for (const Colour& colour : painted.colours) colours.insert(colours.end(), colour.begin(), colour.end());
  return html(R"(<span data-positions="{}" data-colours="{}" data-corners="{}">{}{}</span>)",
              packed(painted.mesh.vertices), packed(colours), packed(painted.mesh.triangles), viewed.caption,
              painted.is_simplified ? " (simplified)" : "");
}

}  // namespace

Html viewerOf(const std::array<ViewedShape, 2>& shapes, std::size_t budget) {
  std::array<Html, 2> parts;
  parallelFor(2, [&](std::size_t i) { parts[i] = embedded(shapes[i], budget); });
  return html(
      R"(<section class="viewer"><button>Turn in 3D</button><div>{}{}<span>Overlaid: the first blue, the second orange</span></div>)"
      "<p>Drag to turn, scroll to zoom.</p></section>\n",
      parts[0], parts[1]);
}

Html viewerScripts() {
  return html(
      "<!-- three.js: copyright the three.js authors, under the MIT licence (https://threejs.org/license). -->\n"
      "<script>{}</script>\n<script>{}</script>\n",
      Html{std::string(kThree)}, Html{std::string(kViewer)});
}

}  // namespace pcl_copydetect::reports
