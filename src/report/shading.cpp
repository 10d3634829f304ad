#include "report/shading.h"

#include "report/pictures.h"

namespace pcl_copydetect::reports {
namespace {

/// Each pixel is the mean of this many samples in each direction.
constexpr int kSamples = 2;
constexpr std::uint32_t kEmpty = DepthImage::kEmpty;
const Colour kBackground(246, 247, 249);

/// One value for each pixel, by column and row.
using Plane = Eigen::ArrayXXf;

/// What all samples of one triangle have in common.
struct Face {
  std::uint32_t triangle = kEmpty;
  /// In the picture's frame, towards the eye.
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  float light = 0;
  /// The most that its depth changes from one sample to the next.
  float rise = 0;
  /// From 0 for a triangle that its own edges would blot out, to 1.
  float room = 0;
};

/// Lights samples, and darkens those on outlines, creases and the edges of triangles.
class Lighting {
 public:
  Lighting(const Figure& figure, const View& view, const ShadingOptions& options)
      : figure_(figure),
        turn_(view.linear()),
        camera_(cameraOf(kSamples * options.height)),
        with_triangles_(options.with_triangles && !figure.isOfPoints()),
        image_(render(figure.mesh, view, camera_)),
        above_(camera_.width) {}

  const DepthImage& image() const { return image_; }

  /// The light on each sample of a row, 0 where there is nothing. Rows must be taken in order.
  void lightRow(int row, float* lights) {
    const std::size_t first = static_cast<std::size_t>(row) * camera_.width;
    const Face none;
    for (int column = 0; column < camera_.width; ++column) {
      const std::size_t at = first + column;
      const std::uint32_t triangle = image_.triangles[at];
      Face& above = above_[column];
      const Face& left = column > 0 ? above_[column - 1] : none;
      if (triangle == above.triangle && triangle == left.triangle) {
        lights[column] = above.light;
        continue;
      }
      const Face face = triangle == left.triangle ? left : triangle == above.triangle ? above : faceOf(triangle);
      const float ink = std::max(column > 0 ? inkBetween(face, at, left, at - 1) : 0,
                                 row > 0 ? inkBetween(face, at, above, at - camera_.width) : 0);
      lights[column] = face.light * (1 - ink);
      above = face;
    }
  }

 private:
  Face faceOf(std::uint32_t triangle) const {
    if (triangle == kEmpty) return {};
    const Points& vertices = figure_.mesh.vertices;
    const auto& [a, b, c] = figure_.mesh.triangles[triangle];
    const Eigen::Vector3f across = (turn_ * (vertices[b] - vertices[a])).cross(turn_ * (vertices[c] - vertices[a]));
    const Eigen::Vector3f normal = facingSensor(across.normalized(), Eigen::Vector3f::UnitZ());
    const Eigen::Vector3f key(-0.48F, -0.6F, -0.64F), fill(0.5F, 0.5F, -0.7F);
    const float samples = std::abs(across.z()) / (2 * camera_.pixel * camera_.pixel);
    return {.triangle = triangle,
            .normal = normal,
            .light = 0.42F + 0.6F * std::max(0.0F, normal.dot(key)) + 0.26F * std::max(0.0F, normal.dot(fill)),
            .rise = camera_.pixel / std::max(0.02F, -normal.z()),
            .room = std::min(1.0F, samples / 80)};
  }

  float inkBetween(const Face& face, std::size_t at, const Face& other, std::size_t other_at) const {
    constexpr float kOutline = 0.6F, kCrease = 0.35F, kEdge = 0.55F;
    if (face.triangle == other.triangle || face.triangle == kEmpty) return 0;
    // A cloud's discs overlap like scales, which is no step in its surface.
    const float least_step = figure_.isOfPoints() ? 0.1F : 2 * (face.rise + other.rise);
    if (std::abs(image_.depths[at] - image_.depths[other_at]) > least_step) return kOutline;
    const float room = std::max(face.room, other.room);
    if (with_triangles_) return kEdge * room;
    return !figure_.isOfPoints() && face.normal.dot(other.normal) < 0.7F ? kCrease * room : 0;
  }

  const Figure& figure_;
  Eigen::Matrix3f turn_;
  Camera camera_;
  bool with_triangles_;
  DepthImage image_;
  std::vector<Face> above_;
};

/// Sums over a square around each pixel.
Plane boxSums(Plane plane, int radius) {
  for (int axis = 0; axis < 2; ++axis) {
    Plane sums(plane.rows(), plane.cols());
    Eigen::ArrayXf running = plane.leftCols(radius).rowwise().sum();
    for (int i = 0; i < plane.cols(); ++i) {
      if (i + radius < plane.cols()) running += plane.col(i + radius);
      sums.col(i) = running;
      if (i >= radius) running -= plane.col(i - radius);
    }
    plane = sums.transpose();
  }
  return plane;
}

/// The share of the light that is left where the surface lies behind its surroundings: an unsharp mask of the depths.
Plane opennessOf(const Plane& depths) {
  const int radius = std::max(1, static_cast<int>(depths.cols()) / 48);
  const Plane covered = (depths < INFINITY).cast<float>();
  const Plane known = (depths < INFINITY).select(depths, 0);
  const Plane behind = (known - boxSums(known, radius) / boxSums(covered, radius).max(1)).max(0);
  return 1 - 0.4F * behind / (behind + 0.06F);
}

/// Asks for pixels' colours on a lattice, and between its points only where they disagree or lie at another depth.
class Paint {
 public:
  Paint(std::function<Colour(int, int)> exactly, const Camera& camera, const Plane& depths)
      : exactly_(std::move(exactly)), camera_(camera), depths_(depths), columns_(camera.width / kStep + 2) {
    lattice_.resize(static_cast<std::size_t>(columns_) * (camera.height / kStep + 2));
    for (int row = 0; row < camera.height; row += kStep) {
      for (int column = 0; column < camera.width; column += kStep) {
        if (depths(column, row) < INFINITY)
          lattice_[nodeAt(column, row)] = {exactly_(column, row), depths(column, row)};
      }
    }
  }

  Colour at(int column, int row) const {
    const std::size_t first = nodeAt(column, row);
    const Node* near = nullptr;
    const std::array corners{&lattice_[first], &lattice_[first + 1], &lattice_[first + columns_],
                             &lattice_[first + columns_ + 1]};
    for (const Node* corner : corners) {
      if (std::abs(corner->depth - depths_(column, row)) < 2 * kStep * camera_.pixel) near = corner;
    }
    const auto agrees = [&](const Node* corner) {
      return corner->depth == INFINITY || (corner->colour - near->colour).abs().sum() < 9;
    };
    return near != nullptr && std::ranges::all_of(corners, agrees) ? near->colour : exactly_(column, row);
  }

 private:
  static constexpr int kStep = 4;
  struct Node {
    Colour colour = Colour::Zero();
    float depth = INFINITY;
  };

  std::size_t nodeAt(int column, int row) const { return row / kStep * columns_ + column / kStep; }

  std::function<Colour(int, int)> exactly_;
  Camera camera_;
  const Plane& depths_;
  int columns_;
  std::vector<Node> lattice_;
};

}  // namespace

Camera cameraOf(int height) {
  const float pixel = 2 / static_cast<float>(height);
  return {.corner = {pixel / 2 - kAspect, pixel / 2 - 1},
          .pixel = pixel,
          .width = static_cast<int>(std::lround(kAspect * static_cast<float>(height))),
          .height = height};
}

Picture pictureOf(const Figure& figure, const ColourField& colours, const View& view, const ShadingOptions& options) {
  const Camera camera = cameraOf(options.height);
  Lighting lighting(figure, view, options);
  const Eigen::Map<const Plane> sampled(lighting.image().depths.data(), kSamples * camera.width,
                                        kSamples * camera.height);
  Plane depths(camera.width, camera.height);
  for (int row = 0; row < camera.height; ++row) {
    for (int column = 0; column < camera.width; ++column)
      depths(column, row) = sampled.block<kSamples, kSamples>(kSamples * column, kSamples * row).minCoeff();
  }
  // A colour is asked for at a sample, since a pixel's middle may be off the surface by more than a tolerance.
  const Camera fine = cameraOf(kSamples * options.height);
  const Pose back = view.inverse();
  const auto colour_of_pixel = [&](int column, int row) {
    int right = 0, down = 0;
    const float depth = sampled.block<kSamples, kSamples>(kSamples * column, kSamples * row).minCoeff(&right, &down);
    return colours(back * fine.unproject(kSamples * column + right, kSamples * row + down, depth));
  };
  const Paint paint(colour_of_pixel, camera, depths);
  const Plane openness = opennessOf(depths);

  std::vector<std::uint8_t> pixels(3 * camera.size());
  Plane lights(fine.width, kSamples);
  std::uint8_t* next = pixels.data();
  for (int row = 0; row < camera.height; ++row) {
    for (int i = 0; i < kSamples; ++i) lighting.lightRow(kSamples * row + i, lights.col(i).data());
    for (int column = 0; column < camera.width; ++column) {
      Colour colour = kBackground;
      if (depths(column, row) < INFINITY) {
        const auto own = lights.block<kSamples, kSamples>(kSamples * column, 0);
        colour =
            (own == 0).cast<float>().mean() * kBackground + own.mean() * openness(column, row) * paint.at(column, row);
      }
      for (const float channel : colour) *next++ = static_cast<std::uint8_t>(std::min(255.0F, channel));
    }
  }
  return {asJpeg(pixels, camera.width, camera.height), {depths.data(), depths.data() + depths.size()}};
}

}  // namespace pcl_copydetect::reports
