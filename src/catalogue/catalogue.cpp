#include <pcl_copydetect/catalogue.h>

#include <pcl_copydetect/error.h>

#include "catalogue/search.h"

namespace pcl_copydetect {

Catalogue::Catalogue() : store_(std::make_shared<Store>(std::nullopt, true)) {}

Catalogue::Catalogue(const std::filesystem::path& file, Open open)
    : store_(std::make_shared<Store>(file, open == Open::kOrCreate)) {}

void Catalogue::add(const std::string& name, const Geometry& model, const AddOptions& options) {
  if (name.empty()) throw Error("a model needs a name");
  Record record = withName(name, [&] { return Record(name, cleaned(model)); });
  record.model.tags = options.tags;
  record.model.stock = options.stock;
  store_->save({std::move(record)});
}

bool Catalogue::remove(const std::string& name) {
  return store_->remove({name}) > 0;
}

void Catalogue::merge(const Catalogue& other) {
  store_->merge(*other.store_);
}

void Catalogue::replaceWith(const Catalogue& other) {
  store_->replaceWith(*other.store_);
}

std::size_t Catalogue::size() const {
  return store_->size();
}

bool Catalogue::empty() const {
  return size() == 0;
}

bool Catalogue::writable() const {
  return store_->writable();
}

std::optional<CatalogueEntry> Catalogue::find(const std::string& name) const {
  return store_->find(name);
}

std::vector<CatalogueEntry> Catalogue::list() const {
  const std::vector<StoredModel> models = store_->models();
  return {models.begin(), models.end()};
}

Geometry Catalogue::geometry(const std::string& name) const {
  const std::optional<StoredModel> model = store_->find(name);
  std::optional<Geometry> geometry = model ? store_->geometry(model->id) : std::nullopt;
  if (!geometry) throw Error(store_->name() + ": holds no model named " + name);
  return std::move(*geometry);
}

std::vector<Hit> Catalogue::search(const Geometry& query, std::size_t top) const {
  return search(query, {.top = top});
}

std::vector<Hit> Catalogue::search(const Geometry& query, const SearchOptions& options) const {
  const auto shape = withName("the query", [&] { return std::make_unique<Assembly>(cleaned(query)); });
  const std::array stores{store_.get()};
  std::vector<FoundHit> hits = pcl_copydetect::search(stores, stores, *shape, options);
  keepBest(hits, options.top);
  return {hits.begin(), hits.end()};
}

}  // namespace pcl_copydetect
