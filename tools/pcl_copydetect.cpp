#include <fmt/format.h>

#include <array>

#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {
namespace {

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::string_view summary;
};

constexpr std::array kCommands{
    Command{"compare", compare, "say whether one model is a copy of another"},
    Command{"index", index, "create or update a catalogue from files and folders"},
    Command{"list", list, "list a catalogue's models"},
    Command{"remove", remove, "take models out of a catalogue"},
    Command{"merge", merge, "join catalogues"},
    Command{"search", search, "find the catalogue models that a file copies"},
    Command{"dedup", dedup, "group the files that are copies of each other"},
    Command{"train", train, "prepare a catalogue for scans"},
    Command{"identify", identify, "name the catalogue model that a depth scan shows, with its pose"},
    Command{"inspect", inspect, "measure a scanned part against its model, and pass or fail it"},
    Command{"info", info, "show what is read from a file"},
    Command{"attack", attack, "make disguised copies, or a whole test set"},
    Command{"evaluate", evaluate, "measure the methods on labelled files"},
};

int dispatch(const Arguments& arguments) {
  require(!arguments.empty(), "usage: pcl_copydetect COMMAND ...");
  const std::string& first = arguments.front();
  for (const Command& command : kCommands) {
    if (first == command.name) return command.run(Arguments(arguments.begin() + 1, arguments.end()));
  }
  if (first == "--version" || first == "-version") {
    print("pcl_copydetect " PCL_COPYDETECT_VERSION);
    return kDone;
  }
  require(first == "--help" || first == "-help" || first == "-h", fmt::format("there is no command '{}'", first));
  print("Usage: pcl_copydetect COMMAND ...\n\nFinds copies of 3D models, and the CAD model that a scan shows.\n");
  for (const Command& command : kCommands) print(fmt::format("  {:10}{}", command.name, command.summary));
  print("\nEach command has its own --help.\n\nExample:\n  pcl_copydetect compare original.stl upload.obj");
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::dispatch);
}
