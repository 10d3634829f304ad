#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/json.h>

#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {

int train(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect train CATALOGUE [options]",
      "Prepares a catalogue for `identify`, which otherwise does so itself. Only new models are worked on.",
      "pcl_copydetect train parts.db");
  bool json = false;
  line.flag("json", json, "write the count as JSON");
  const std::string name = line.parse(arguments, 1, 1)[0];
  const Catalogue catalogue(name);
  if (!catalogue.writable()) throw Error(name + ": is read-only");
  const Identifier identifier(catalogue, showProgress("training"));
  json ? print(toLine({{"models", catalogue.size()}}))
       : show(fmt::format("{}: {} models are ready for scans", name, catalogue.size()));
  return kDone;
}

}  // namespace pcl_copydetect::tools
