#include "common/output_file.h"

#include <pcl_copydetect/shards.h>

#include <fstream>

namespace pcl_copydetect::tools {

namespace fs = std::filesystem;

void requireNoInput(const std::string& output, const Arguments& inputs) {
  for (const std::string& input : inputs) {
    std::error_code ignored;
    require(!fs::equivalent(output, containerOf(input), ignored), output + ": is an input, and would be overwritten");
  }
  require(!Shards::exist(output), output + ": is a catalogue, and would be overwritten");
}

OutputFile::OutputFile(CommandLine& line, const std::string& maker) : note_("Written by " + maker + ".") {
  line.flag("overwrite", overwrite_, "let the output replace a file that this command did not write");
}

void OutputFile::check(const std::string& file, const Arguments& inputs) const {
  requireNoInput(file, inputs);
  std::error_code ignored;
  if (overwrite_ || !fs::is_regular_file(file, ignored) || fs::file_size(file) == 0) return;
  constexpr std::size_t kNoteWithin = 256;
  std::string start(kNoteWithin, '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), kNoteWithin);
  require(start.contains(note_),
          file + ": exists, and is no earlier output of this command; choose another name, or add --overwrite");
}

}  // namespace pcl_copydetect::tools
