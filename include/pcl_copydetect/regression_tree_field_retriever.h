#pragma once

#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/threads.h>

#include <pcl_copydetect/impl/source_indices.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Ranks models for a depth scan with a regression tree field (Wang and others, 2014). It is a catalogue and an
/// Identifier in PCL's terms; setMethod(ScanMethod::kDefault) gives the better method that builds on the field.
template <typename PointT>
class RegressionTreeFieldRetriever : public SourceIndices, public Threaded {
 public:
  using Ptr = pcl::shared_ptr<RegressionTreeFieldRetriever>;
  using ConstPtr = pcl::shared_ptr<const RegressionTreeFieldRetriever>;

  /// Without a catalogue, the models are held in memory. With one, changes go into it at once.
  explicit RegressionTreeFieldRetriever(Catalogue catalogue = Catalogue()) : catalogue_(std::move(catalogue)) {}

  void add(const std::string& name, const pcl::PointCloud<PointT>& model) { add(name, toGeometry(model)); }
  void add(const std::string& name, const pcl::PolygonMesh& model) { add(name, toGeometry(model)); }
  void add(const std::string& name, const Geometry& model) {
    const ThreadLimit limit(getNumberOfThreads());
    catalogue_.add(name, model);
  }
  bool remove(const std::string& name) { return catalogue_.remove(name); }

  void setMethod(ScanMethod method) { options_.method = method; }
  /// Model units per scan unit.
  void setScale(std::optional<double> scale) { options_.scale = scale; }

  /// Optional, since query() trains whatever is new.
  void train(const Progress& progress = {}) {
    const ThreadLimit limit(getNumberOfThreads());
    identifier_.emplace(catalogue_, progress);
  }

  /// The scan's sensor origin is taken as the sensor's place. setIndices() picks the object out of a whole frame.
  std::vector<Candidate> query(const pcl::PointCloud<PointT>& scan, std::size_t top = 10) {
    const ThreadLimit limit(getNumberOfThreads());
    if (!identifier_) train();
    options_.top = top;
    return identifier_->identify(selectedOf(toGeometry(scan)), options_);
  }

  /// The file is a catalogue like any other.
  void save(const std::filesystem::path& file) const {
    const ThreadLimit limit(getNumberOfThreads());
    Catalogue(file, Catalogue::Open::kOrCreate).replaceWith(catalogue_);
  }

  /// Reads the file into memory, in place of the present models; later changes do not touch it.
  void load(const std::filesystem::path& file) {
    const ThreadLimit limit(getNumberOfThreads());
    Catalogue loaded;
    loaded.replaceWith(Catalogue(file));
    catalogue_ = loaded;
    identifier_.reset();
  }

 private:
  Catalogue catalogue_;
  std::optional<Identifier> identifier_;
  IdentifyOptions options_{10, std::nullopt, ScanMethod::kRtf};
};

}  // namespace pcl_copydetect
