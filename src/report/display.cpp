#include "report/display.h"

#include <map>
#include <numeric>
#include <queue>

namespace pcl_copydetect {
namespace {

class Painter {
 public:
  Painter(const Shape& shape, const SurfaceField& field, float far) : shape_(shape), field_(field), far_(far) {}

  std::uint32_t add(const Eigen::Vector3f& point) {
    display.mesh.vertices.push_back(point);
    display.distances.push_back(distanceAt(point));
    return display.distances.size() - 1;
  }

  /// Halves the longest edge of whichever triangle is most wrongly coloured.
  void cut(const std::vector<Triangle>& triangles, std::size_t budget) {
    for (const Triangle& triangle : triangles) push(triangle);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> middles;
    while (queue_.size() < budget && queue_.top().first > 1e-5F) {
      const auto [a, b, c] = queue_.top().second;
      queue_.pop();
      const auto [middle, is_new] = middles.try_emplace(std::minmax(a, b));
      if (is_new) middle->second = add((display.mesh.vertices[a] + display.mesh.vertices[b]) / 2);
      push({a, middle->second, c});
      push({middle->second, b, c});
    }
    for (; !queue_.empty(); queue_.pop()) display.mesh.triangles.push_back(queue_.top().second);
  }

  Display display;

 private:
  /// From the shape's true surface, which a simplified triangle is a little off.
  float distanceAt(const Eigen::Vector3f& point) const {
    const std::optional<ClosestPoint> own = shape_.isMesh() ? shape_.closest(point, 0.1F) : std::nullopt;
    return field_(own ? own->at : point);
  }

  void push(Triangle t) {
    const Points& at = display.mesh.vertices;
    const auto length = [&](int k) { return (at[t[k]] - at[t[(k + 1) % 3]]).norm(); };
    std::rotate(t.begin(),
                t.begin() + (length(0) >= std::max(length(1), length(2)) ? 0
                             : length(1) >= length(2)                    ? 1
                                                                         : 2),
                t.end());
    const Eigen::Array3f corners(display.distances[t[0]], display.distances[t[1]], display.distances[t[2]]);
    const float error = std::abs(distanceAt((at[t[0]] + at[t[1]] + at[t[2]]) / 3) - corners.mean()) +
                        (corners.maxCoeff() - corners.minCoeff()) / 4;
    const float area = (at[t[1]] - at[t[0]]).cross(at[t[2]] - at[t[0]]).norm();
    // A very large triangle may hide a patch that its corners and centre all miss.
    queue_.emplace(area * (error / far_ + (area > 0.02F ? 0.05F : 0)), t);
  }

  const Shape& shape_;
  const SurfaceField& field_;
  float far_;
  std::priority_queue<std::pair<float, Triangle>> queue_;
};

}  // namespace

Display displayOf(const Shape& shape, const Shape& other, const std::vector<Pose>& across, float far,
                  std::size_t budget) {
  const auto distance_to_other = [&](const Eigen::Vector3f& point) {
    float least = far;
    for (const Pose& pose : across) {
      if (const auto closest = other.closest(pose * point, least)) least = closest->distance;
    }
    return least;
  };
  return displayOf(shape, distance_to_other, far, budget);
}

Display displayOf(const Shape& shape, const SurfaceField& field, float far, std::size_t budget) {
  Painter painter(shape, field, far);
  std::vector<Triangle> triangles = simplified(shape.vertices(), shape.triangles(), budget * 2 / 3, 0.01F);
  if (triangles.size() > 2 * budget) triangles = clustered(shape.vertices(), triangles, 2 * budget);
  painter.display.simplified =
      shape.isMesh() ? triangles.size() < shape.triangles().size() : shape.vertices().size() > budget;
  if (!shape.isMesh()) {
    const std::vector<std::uint32_t> order = spreadOrder(shape.vertices().size());
    for (std::size_t i = 0; i < std::min(budget, order.size()); ++i) painter.add(shape.vertices()[order[i]]);
  } else if (triangles.empty()) {  // a heap of specks
    for (std::size_t i = 0; i < std::min(budget, shape.samples().size()); ++i) painter.add(shape.samples()[i].at);
  } else {
    const Mesh used = compacted(shape.vertices(), std::move(triangles));
    for (const Eigen::Vector3f& vertex : used.vertices) painter.add(vertex);
    painter.cut(used.triangles, budget);
  }
  return std::move(painter.display);
}

Eigen::Matrix3f bestTurn(const Display& display, const Eigen::Vector3f& up, float near) {
  const Eigen::Matrix3f upright = Eigen::Quaternionf::FromTwoVectors(up, Eigen::Vector3f::UnitY()).toRotationMatrix();
  const Camera camera{{-2.5F, -2.5F}, 0.1F, 51, 51};
  const auto worth = [&](std::uint32_t vertex) { return display.distances[vertex] < near ? 1.0F : 0.15F; };
  Eigen::Matrix3f best = upright;
  float most = 0;
  for (const float tilt : {0.35F, 0.9F, -0.5F}) {
    for (int step = 0; step < 8; ++step) {
      const Eigen::Matrix3f turn =
          Eigen::AngleAxisf(tilt, Eigen::Vector3f::UnitX()) *
          Eigen::AngleAxisf(0.4F + 0.785F * static_cast<float>(step), Eigen::Vector3f::UnitY()) * upright;
      const Pose pose(Eigen::Scaling(1.0F, -1.0F, -1.0F) * turn);
      std::vector<float> pixels(camera.size() + 1);
      const DepthImage image = render(display.mesh, pose, camera);
      for (std::size_t i = 0; i < camera.size(); ++i) {
        if (image.triangles[i] != DepthImage::kEmpty) pixels[i] = worth(display.mesh.triangles[image.triangles[i]][0]);
      }
      for (std::uint32_t i = 0; display.mesh.triangles.empty() && i < display.mesh.vertices.size(); ++i) {
        pixels[camera.pixelOf(camera.project(pose * display.mesh.vertices[i]))] = worth(i);
      }
      // The usual view from a little above wins unless another shows much more.
      const float shown = std::accumulate(pixels.begin(), pixels.end(), 0.0F) * (tilt == 0.35F ? 1.3F : 1);
      if (shown > most) std::tie(most, best) = std::pair(shown, turn);
    }
  }
  return best;
}

}  // namespace pcl_copydetect
