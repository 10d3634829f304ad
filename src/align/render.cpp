#include "align/render.h"

namespace pcl_copydetect {
namespace {

/// The least whole number from `value` up, within 0 and `limit`.
int ceilWithin(float value, int limit) {
  const auto most = static_cast<float>(limit);
  return limit - static_cast<int>(most - std::min(std::max(0.0F, value), most));
}

/// Row by row between its edges, so that long thin triangles cost no more than they cover.
void fill(const Eigen::Vector3f* a, const Eigen::Vector3f* b, const Eigen::Vector3f* c, std::uint32_t triangle,
          const Camera& camera, DepthImage& image) {
  if (b->y() < a->y()) std::swap(a, b);
  if (c->y() < b->y()) std::swap(b, c);
  if (b->y() < a->y()) std::swap(a, b);
  const Eigen::Vector3f ab = *b - *a, ac = *c - *a, normal = ab.cross(ac);
  if (std::abs(normal.z()) < 1e-9F) return;
  const float per_column = -normal.x() / normal.z(), per_row = -normal.y() / normal.z();
  const float long_slope = ac.x() / ac.y(), upper_slope = ab.x() / (ab.y() + 1e-12F);
  const float lower_slope = (c->x() - b->x()) / (c->y() - b->y() + 1e-12F);
  for (int row = ceilWithin(a->y(), camera.height), end = ceilWithin(c->y(), camera.height); row < end; ++row) {
    const auto y = static_cast<float>(row);
    const float one = a->x() + (y - a->y()) * long_slope;
    const float other = y < b->y() ? a->x() + (y - a->y()) * upper_slope : b->x() + (y - b->y()) * lower_slope;
    const float start = a->z() + (y - a->y()) * per_row;
    float* depths = &image.depths[static_cast<std::size_t>(row) * camera.width];
    std::uint32_t* triangles = &image.triangles[static_cast<std::size_t>(row) * camera.width];
    const int last = ceilWithin(std::max(one, other), camera.width);
    for (int column = ceilWithin(std::min(one, other), camera.width); column < last; ++column) {
      const float depth = start + (static_cast<float>(column) - a->x()) * per_column;
      triangles[column] = depth < depths[column] ? triangle : triangles[column];
      depths[column] = std::min(depth, depths[column]);
    }
  }
}

}  // namespace

Camera Camera::around(const Eigen::AlignedBox2f& box, float pixel, float nearness) {
  const Eigen::Array2i size = (box.sizes().array() / pixel).cast<int>() + 2;
  return {box.min(), pixel, size.x(), size.y(), nearness};
}

float diameterOf(const Mesh& mesh) {
  Eigen::AlignedBox3f box(Eigen::Vector3f::Zero());
  for (const Eigen::Vector3f& vertex : mesh.vertices) box.extend(vertex);
  return box.sizes().head<2>().norm();
}

Eigen::AlignedBox2f boxOf(const Mesh& mesh, const Pose& pose, const Camera& camera) {
  Eigen::AlignedBox2f box;
  for (const Eigen::Vector3f& vertex : mesh.vertices) box.extend(camera.project(pose * vertex).head<2>());
  return box;
}

DepthImage render(const Mesh& mesh, const Pose& pose, const Camera& camera) {
  DepthImage image{std::vector<float>(camera.size(), INFINITY),
                   std::vector<std::uint32_t>(camera.size(), DepthImage::kEmpty)};
  Points projected(mesh.vertices.size());
  std::vector<std::array<std::int16_t, 2>> cells(projected.size());
  for (std::size_t i = 0; i < projected.size(); ++i) {
    projected[i] = camera.project(pose * mesh.vertices[i]);
    cells[i] = {static_cast<std::int16_t>(ceilWithin(projected[i].x(), camera.width)),
                static_cast<std::int16_t>(ceilWithin(projected[i].y(), camera.height))};
  }
  for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const auto& [a, b, c] = mesh.triangles[i];
    // Most small triangles lie between two rows or two columns.
    const auto spans = [&, a = a, b = b, c = c](int axis) {
      return ((cells[a][axis] ^ cells[b][axis]) | (cells[a][axis] ^ cells[c][axis])) != 0;
    };
    if (spans(0) && spans(1)) fill(&projected[a], &projected[b], &projected[c], i, camera, image);
  }
  return image;
}

std::vector<SeenPoint> seenPoints(const Mesh& mesh, const Pose& pose, const Camera& camera, const DepthImage& image) {
  std::vector<SeenPoint> points;
  points.reserve(camera.size() / 2);
  const Eigen::Matrix3f turn = pose.linear();
  std::uint32_t last = DepthImage::kEmpty;
  Eigen::Vector3f normal = Eigen::Vector3f::UnitZ();
  const auto visit = [&](int column, int row) {
    const auto pixel = static_cast<std::uint32_t>(row * camera.width + column);
    if (image.triangles[pixel] == DepthImage::kEmpty) return;
    if (image.triangles[pixel] != last) {
      last = image.triangles[pixel];
      const auto& [a, b, c] = mesh.triangles[last];
      normal = (turn * (mesh.vertices[b] - mesh.vertices[a]).cross(mesh.vertices[c] - mesh.vertices[a])).normalized();
    }
    const Eigen::Vector3f at = camera.unproject(column, row, image.depths[pixel]);
    points.push_back({{at, normal}, pixel, std::abs(normal.dot(camera.rayTo(at)))});
  };
  constexpr int kTile = 4;
  for (int left = 0; left < camera.width; left += kTile) {
    for (int step = 0; step < camera.height; ++step) {
      const int row = left / kTile % 2 == 0 ? step : camera.height - 1 - step;
      for (int column = left; column < std::min(left + kTile, camera.width); ++column) visit(column, row);
    }
  }
  return points;
}

Eigen::Matrix3f lookingAlong(const Eigen::Vector3f& direction) {
  const Eigen::Vector3f across = direction.unitOrthogonal();
  Eigen::Matrix3f turn;
  turn << across.transpose(), direction.cross(across).transpose(), direction.transpose();
  return turn;
}

Eigen::Vector3f evenDirection(std::size_t index, std::size_t count) {
  const double z = 1 - (2 * static_cast<double>(index) + 1) / static_cast<double>(count);
  const double angle = static_cast<double>(index) * M_PI * (3 - std::sqrt(5.0)), ring = std::sqrt(1 - z * z);
  return Eigen::Vector3d(ring * std::cos(angle), ring * std::sin(angle), z).cast<float>();
}

}  // namespace pcl_copydetect
