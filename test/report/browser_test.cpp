#include <unistd.h>

#include "support/block.h"
#include "support/deformers.h"
#include "support/process.h"

#ifdef BROWSER
namespace pcl_copydetect {
namespace {

using Reports = InFolder;

/// The page after its scripts have run, without those scripts.
std::string shownBy(const std::string& page) {
  const Finished browser =
      shell(std::string(BROWSER
                        " --headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-quic --no-first-run "
                        "--disable-background-networking --disable-component-update --disable-sync "
                        "--user-data-dir=$PWD/profile --dump-dom ") +
            (geteuid() == 0 ? "--no-sandbox " : "") + "file://$PWD/" + page);
  return browser.out.substr(0, browser.out.find("<style>"));
}

TEST_F(Reports, ShowAComparisonIn3dWithNamesAsText) {
  const std::string name = "<img src=x onerror=document.write(1)><!--<script>.obj";
  save("model.stl", samples::knot(1));
  save(name, attacked(samples::knot(1), {"crop-40", "mirror"}));
  ASSERT_EQ(run("compare model.stl '" + name + "' --report a.html").status, 0);
  const std::string shown = shownBy("a.html");
  EXPECT_THAT(shown, HasSubstr("data-drawn=\"0\""));
  EXPECT_THAT(shown, HasSubstr("&lt;script&gt;.obj is a part of model.stl"));
  EXPECT_THAT(shown, AllOf(HasSubstr("mirrored, cut"), HasSubstr(readGeometry("model.stl").sha256),
                           HasSubstr(PCL_COPYDETECT_VERSION)));
  EXPECT_THAT(shown, Not(HasSubstr("<img src=x")));
}

TEST_F(Reports, ColourADeformedCopyByPlace) {
  save("model.ply", creature(1));
  save("posed.ply", posed(creature(1), 0.8));
  ASSERT_EQ(run("compare model.ply posed.ply --report a.html").status, 0);
  EXPECT_THAT(shownBy("a.html"), AllOf(HasSubstr("data-drawn"), HasSubstr("posed.ply is a deformed model.ply"),
                                       HasSubstr("re-posed"), HasSubstr("<span id=\"places\">")));
}

TEST_F(Reports, SayWhenTheDrawingIsSimplified) {
  for (const int fineness : {16, 160}) {
    save("a.ply", samples::stone(1, fineness));
    ASSERT_EQ(run("compare a.ply a.ply --report a.html").status, 0);
    EXPECT_EQ(shownBy("a.html").find("drawing is simplified") != std::string::npos, fineness == 160);
  }
}

TEST_F(Reports, ShowAnInspectionWithItsScaleAndDefects) {
  const std::string name = "<img src=x onerror=document.write(1)><!--<script>.pcd";
  save("model.stl", block::model());
  save(name, block::frame(block::camera(), 0.1, block::Bump{.height = -2}));
  ASSERT_EQ(run("inspect model.stl '" + name + "' --scale 1000 --tolerance 0.5 --report a.html").status, 3);
  EXPECT_THAT(shownBy("a.html"),
              AllOf(HasSubstr("data-drawn"), HasSubstr("&lt;script&gt;.pcd deviates from model.stl"),
                    HasSubstr(">+0.5<"), HasSubstr("<td>missing material</td>"), Not(HasSubstr("<img src=x"))));
}

TEST_F(Reports, ListWhatEachCommandFinds) {
  saveModels("models", 3);
  save("uploads/copy.obj", modelNumber(0));
  save("uploads/own.obj", modelNumber(8));
  save("scan.pcd", attacked(modelNumber(2), {"scan"}));
  ASSERT_EQ(
      shell(
          "pcl_copydetect index a.db models && pcl_copydetect dedup models uploads --report d.html && rm -r models && "
          "pcl_copydetect search a.db uploads --report s.html && pcl_copydetect identify a.db scan.pcd --report i.html")
          .status,
      0);
  EXPECT_THAT(shownBy("d.html"), AllOf(HasSubstr("data-drawn"), HasSubstr(" is a copy of ")));
  EXPECT_THAT(shownBy("s.html"), AllOf(HasSubstr("data-drawn"), HasSubstr("copy.obj is a copy of m0.ply"),
                                       HasSubstr("no match"), HasSubstr("data:image/png")));
  EXPECT_THAT(shownBy("i.html"), AllOf(HasSubstr("data-drawn"), HasSubstr("scan.pcd shows m2.ply")));
}

}  // namespace
}  // namespace pcl_copydetect
#endif
