// Callers' own threads. `./run races` runs these under ThreadSanitizer.
#include <gtest/gtest.h>
#include <pcl_copydetect/identify.h>
#include <unistd.h>

#include <future>

#include "samples/shapes.h"

namespace pcl_copydetect {
namespace {

Geometry model(std::size_t number) {
  return samples::stone(number, 12);
}

void onThreads(const std::vector<std::function<void()>>& jobs) {
  std::vector<std::future<void>> running;
  for (const auto& job : jobs) running.push_back(std::async(std::launch::async, job));
  for (std::future<void>& job : running) job.get();
}

TEST(Threads, MergeInBothDirectionsAtOnce) {
  Catalogue first, second;
  first.add("a", model(1));
  second.add("b", model(2));
  const auto merge_often = [](Catalogue& into, const Catalogue& from) {
    for (int round = 0; round < 300; ++round) into.merge(from);
  };
  onThreads({[&] { merge_often(first, second); }, [&] { merge_often(second, first); }});
  EXPECT_EQ(first.size(), 2);
  EXPECT_EQ(second.size(), 2);
}

void searchAndIdentifyWhileOthersAddAndRemove(Catalogue catalogue) {
  for (std::size_t i = 0; i < 3; ++i) catalogue.add("m" + std::to_string(i), model(i));
  const Identifier identifier(catalogue);
  const auto search = [&] {
    for (std::size_t i = 0; i < 3; ++i) EXPECT_EQ(catalogue.search(model(i)).at(0).model, "m" + std::to_string(i));
  };
  const auto identify = [&] {
    for (std::size_t i = 0; i < 2; ++i) EXPECT_EQ(identifier.identify(model(i)).at(0).model, "m" + std::to_string(i));
  };
  const auto change = [&] {
    for (std::size_t i = 10; i < 13; ++i) {
      catalogue.add("passing", model(i));
      EXPECT_TRUE(catalogue.remove("passing"));
    }
  };
  onThreads({search, search, identify, identify, change});
  EXPECT_EQ(catalogue.list().size(), 3);
}

TEST(Threads, SearchAndIdentifyWhileOthersAddAndRemove) {
  searchAndIdentifyWhileOthersAddAndRemove(Catalogue());
  const std::string file = testing::TempDir() + "threads-" + std::to_string(getpid()) + ".db";
  searchAndIdentifyWhileOthersAddAndRemove(Catalogue(file, Catalogue::Open::kOrCreate));
  EXPECT_FALSE(std::filesystem::exists(file + "-wal"));
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace pcl_copydetect
