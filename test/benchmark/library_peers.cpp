// Each hand-written search structure beside the library that could replace it, on work like the product's. A counter
// x_NAME is that library's time over ours. Run it on one thread.
#include <embree3/rtcore.h>
#include <faiss/IndexFlat.h>
#include <faiss/IndexIVFFlat.h>
#include <pcl/kdtree/kdtree_flann.h>
#include <pcl/sample_consensus/ransac.h>
#include <pcl/sample_consensus/sac_model_plane.h>
#include <pcl/segmentation/extract_clusters.h>

#include <nanoflann.hpp>
#include <span>

#include "benchmark/timing.h"
#include "catalogue/record.h"
#include "scan/supporting_plane.h"
#include "shape/mesh.h"
#include "spatial/voxels.h"
#include "support/pcl_clouds.h"
#include "support/ray_caster.h"

namespace pcl_copydetect {
namespace {

using benchmark::State, Eigen::Vector3f;

/// A judgement asks each tree about this many questions, up to this distance.
constexpr std::size_t kQuestions = 4096;
constexpr float kFarthest = 0.08F;

Points floatsOf(const Geometry& geometry) {
  return Frame().inward(geometry.points);
}

void checkAgreement(State& state, double ours, double theirs) {
  if (std::abs(ours - theirs) > 1e-3 * ours) state.SkipWithError("the answers differ");
}

/// Building the tree and asking it, since each tree serves one judgement.
void pointTree(State& state) {
  const Geometry cloud = cloudOf(samples::stone(7), state.range(), 1);
  const Points points = floatsOf(cloud), questions = floatsOf(cloudOf(samples::stone(7), kQuestions, 2, 0.005));
  double our_sum = 0, their_sum = 0;
  const double ours = timeAs(state, [&] {
    const PointTree tree(reordered(points, kdOrder(points, kPointsPerLeaf)));
    our_sum = 0;
    for (const Vector3f& question : questions) {
      if (Neighbour nearest{}; tree.nearest(question, kFarthest, &nearest, 1) > 0) our_sum += nearest.distance2;
    }
  });
  using Rows = Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor>;
  const Rows rows = Rows::Map(points[0].data(), std::ssize(points), 3);
  state.counters["x_nanoflann"] =
      secondsOf([&] {
        const nanoflann::KDTreeEigenMatrixAdaptor<Rows, 3, nanoflann::metric_L2_Simple> tree(3, rows, 16);
        their_sum = 0;
        for (const Vector3f& question : questions) {
          Eigen::Index index = 0;
          float distance2 = 0;
          tree.query(question.data(), 1, &index, &distance2);
          their_sum += distance2;
        }
      }) /
      ours;
  checkAgreement(state, our_sum, their_sum);
  const auto for_pcl = toCloud<pcl::PointXYZ>(cloud);
  state.counters["x_flann"] = secondsOf([&] {
                                pcl::KdTreeFLANN<pcl::PointXYZ> tree;
                                tree.setInputCloud(for_pcl);
                                pcl::Indices index(1);
                                std::vector<float> distance2(1);
                                for (const Vector3f& at : questions)
                                  tree.nearestKSearch({at.x(), at.y(), at.z()}, 1, index, distance2);
                              }) /
                              ours;
}
TIMED(pointTree, "PointTree")->Arg(8192)->Arg(200'000);

/// Embree finds the near triangles, and leaves their distances to its caller.
bool shrinkToTriangle(RTCPointQueryFunctionArguments* arguments) {
  const Mesh& mesh = *static_cast<const Mesh*>(arguments->userPtr);
  const Vector3f point(arguments->query->x, arguments->query->y, arguments->query->z);
  const Triangle& triangle = mesh.triangles[arguments->primID];
  const auto corner = [&](std::size_t i) -> const Vector3f& { return mesh.vertices[triangle[i % 3]]; };
  const Vector3f normal = (corner(1) - corner(0)).cross(corner(2) - corner(0));
  float beyond_edge2 = INFINITY;
  for (std::size_t i = 0; i < 3; ++i) {
    const Vector3f edge = corner(i + 1) - corner(i), offset = point - corner(i);
    if (edge.cross(offset).dot(normal) > 0) continue;
    const float along = std::clamp(offset.dot(edge) / edge.squaredNorm(), 0.0F, 1.0F);
    beyond_edge2 = std::min(beyond_edge2, (offset - along * edge).squaredNorm());
  }
  const float height = normal.dot(point - corner(0));
  const float distance2 = std::isfinite(beyond_edge2) ? beyond_edge2 : height * height / normal.squaredNorm();
  if (distance2 >= arguments->query->radius * arguments->query->radius) return false;
  arguments->query->radius = std::sqrt(distance2);
  return true;
}

double sumByEmbree(RTCDevice device, RTCBuildQuality quality, Mesh& mesh, const Points& questions) {
  const std::unique_ptr<RTCSceneTy, decltype(&rtcReleaseScene)> scene(rtcNewScene(device), rtcReleaseScene);
  rtcSetSceneBuildQuality(scene.get(), quality);
  RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  rtcSetGeometryBuildQuality(geometry, quality);
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh.vertices.data(), 0,
                             sizeof(Vector3f), mesh.vertices.size());
  rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh.triangles.data(), 0,
                             sizeof(Triangle), mesh.triangles.size());
  rtcCommitGeometry(geometry);
  rtcAttachGeometry(scene.get(), geometry);
  rtcReleaseGeometry(geometry);
  rtcCommitScene(scene.get());
  double sum = 0;
  for (const Vector3f& at : questions) {
    RTCPointQuery query{at.x(), at.y(), at.z(), 0, kFarthest};
    RTCPointQueryContext context{};
    rtcInitPointQueryContext(&context);
    rtcPointQuery(scene.get(), &query, &context, shrinkToTriangle, &mesh);
    sum += query.radius;
  }
  return sum;
}

void triangleTree(State& state) {
  const Geometry stone = meshOfSize(state.range());
  Mesh mesh{floatsOf(stone), stone.triangles};
  mesh.vertices.emplace_back(0, 0, 0);  // Embree reads past the last one
  const Points questions = floatsOf(cloudOf(stone, kQuestions, 2, 0.005));
  double our_sum = 0, their_sum = 0, best = INFINITY;
  const double ours = timeAs(state, [&] {
    const TriangleTree tree(mesh.vertices, mesh.triangles);
    our_sum = 0;
    for (const Vector3f& question : questions)
      our_sum += std::sqrt(tree.closest(question, kFarthest).value().distance2);
  });
  const std::unique_ptr<RTCDeviceTy, decltype(&rtcReleaseDevice)> device(rtcNewDevice("threads=1"), rtcReleaseDevice);
  for (const RTCBuildQuality quality : {RTC_BUILD_QUALITY_LOW, RTC_BUILD_QUALITY_MEDIUM})
    best = std::min(best, secondsOf([&] { their_sum = sumByEmbree(device.get(), quality, mesh, questions); }));
  state.counters["x_embree"] = best / ours;
  checkAgreement(state, our_sum, their_sum);
}
TIMED(triangleTree, "TriangleTree")->Arg(10'000)->Arg(100'000)->Arg(1'000'000);

/// One query's keypoints among those of many models. FAISS probes as many lists as it takes to match our recall.
void descriptorTree(State& state) {
  constexpr std::size_t kHits = 8, kLeaves = 8, kInList = 250;
  std::vector<LabelledDescriptor> stored;
  std::vector<float> stored_floats, query_floats;
  for (std::int64_t i = 0; i < state.range(); ++i) {
    for (const LabelledDescriptor& entry : Record("", modelNumber(i)).descriptors[kLocal]) {
      stored.push_back({entry.descriptor, stored.size()});
      stored_floats.append_range(entry.descriptor);
    }
  }
  std::vector<Descriptor> queries;
  const Assembly query(attacked(modelNumber(2), {"crop-30", "noise-0.3"}));
  for (const Keypoint& keypoint : query.whole().dense())
    query_floats.append_range(queries.emplace_back(keypoint.descriptor));
  const auto count = std::ssize(queries);
  std::vector<float> distances(count * kHits);
  std::vector<faiss::Index::idx_t> truth(count * kHits), found(count * kHits);
  faiss::IndexFlatL2 exact(kDescriptorSize);
  exact.add(std::ssize(stored), stored_floats.data());
  exact.search(count, query_floats.data(), kHits, distances.data(), truth.data());
  const auto recall = [&] {
    double right = 0;
    for (std::size_t i = 0; i < found.size(); ++i)
      right += std::ranges::contains(std::span(truth).subspan(i - i % kHits, kHits), found[i]) ? 1 : 0;
    return right / static_cast<double>(found.size());
  };

  const DescriptorIndex index(stored);
  const double ours = timeAs(state, [&] {
    auto next = found.begin();
    for (const std::vector<DescriptorHit>& hits : index.nearest(queries, kHits, kLeaves)) {
      for (const DescriptorHit& hit : hits) *next++ = static_cast<faiss::Index::idx_t>(hit.label);
    }
  });
  const double our_recall = state.counters["recall"] = recall();
  faiss::IndexFlatL2 centres(kDescriptorSize);
  faiss::IndexIVFFlat lists(&centres, kDescriptorSize, stored.size() / kInList);
  lists.train(std::ssize(stored), stored_floats.data());
  lists.add(std::ssize(stored), stored_floats.data());
  const auto search = [&] { lists.search(count, query_floats.data(), kHits, distances.data(), found.data()); };
  for (search(); recall() < our_recall; search()) ++lists.nprobe;
  state.counters["x_faiss"] = secondsOf(search) / ours;
}
TIMED(descriptorTree, "DescriptorTree")->Arg(300);

/// Five parts on a table.
Geometry frameOfTable() {
  std::vector<Geometry> meshes{cell::table()};
  for (int i = 0; i < 5; ++i)
    meshes.push_back(cell::placed(cell::part(i), cell::at(cell::turned(1.25 * i) * Eigen::Vector3d(90, 0, 30))));
  return cleaned(cell::Sensor{.width = 640, .height = 480}.shoot(meshes).frame);
}

void supportingPlane(State& state) {
  const Geometry frame = frameOfTable();
  const Points points = floatsOf(frame);
  const double ours = timeAs(state, [&] { benchmark::DoNotOptimize(supportingPlaneOf(points, Vector3f::Zero())); });
  const auto some = toCloud<pcl::PointXYZ>({thinned(frame.points, 3000), {}, {}, ""});
  state.counters["x_pcl"] = secondsOf([&] {
                              pcl::RandomSampleConsensus<pcl::PointXYZ> ransac(
                                  std::make_shared<pcl::SampleConsensusModelPlane<pcl::PointXYZ>>(some), 0.002);
                              ransac.computeModel();
                              ransac.refineModel();
                            }) /
                            ours;
}
TIMED(supportingPlane, "SupportingPlane");

void clusters(State& state) {
  constexpr float kLink = 0.002F;
  Geometry raised = frameOfTable();
  std::erase_if(raised.points,
                [](const Eigen::Vector3d& point) { return (cell::overhead().inverse() * point).z() < 0.002; });
  const Points points = floatsOf(raised);
  const double ours = timeAs(state, [&] { benchmark::DoNotOptimize(Voxels(points, kLink).clusters()); });
  pcl::EuclideanClusterExtraction<pcl::PointXYZ> extraction;
  extraction.setInputCloud(toCloud<pcl::PointXYZ>(raised));
  extraction.setClusterTolerance(kLink);
  state.counters["x_pcl"] = secondsOf([&] {
                              std::vector<pcl::PointIndices> found;
                              extraction.extract(found);
                            }) /
                            ours;
}
TIMED(clusters, "Clusters");

}  // namespace
}  // namespace pcl_copydetect
