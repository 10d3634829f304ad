#include <pcl_copydetect/error.h>

#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <STEPControl_Reader.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <sstream>

#include "read/formats.h"

namespace pcl_copydetect {
namespace {

TopoDS_Shape parse(std::string_view bytes) {
  if (bytes.substr(0, 1024).find("ISO-10303-21") == std::string_view::npos) throw Error("is not a STEP file");
  if (bytes.rfind("END-ISO-10303-21") == std::string_view::npos) throw Error("is truncated: its end mark is missing");
  STEPControl_Reader reader;
  std::istringstream stream{std::string(bytes)};
  if (reader.ReadStream("", stream) != IFSelect_RetDone) throw Error("is not valid STEP");
  if (reader.TransferRoots() == 0) throw Error("holds no shape");
  return reader.OneShape();
}

Geometry tessellate(const TopoDS_Shape& shape) {
  Bnd_Box box;
  BRepBndLib::Add(shape, box);
  if (box.IsVoid()) throw Error("holds no surface");
  constexpr double kSag = 2e-4, kTurn = 0.25;  // of the diagonal; radians
  const BRepMesh_IncrementalMesh mesher(shape, kSag * std::sqrt(box.SquareExtent()), false, kTurn);
  Geometry mesh;
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    TopLoc_Location place;
    const auto& patch = BRep_Tool::Triangulation(TopoDS::Face(faces.Current()), place);
    if (patch.IsNull()) continue;
    const auto first = static_cast<std::uint32_t>(mesh.points.size());
    for (int i = 1; i <= patch->NbNodes(); ++i) {
      const gp_Pnt point = patch->Node(i).Transformed(place);
      mesh.points.emplace_back(point.X(), point.Y(), point.Z());
    }
    for (int i = 1; i <= patch->NbTriangles(); ++i) {
      const auto corner = [&](int k) { return first + static_cast<std::uint32_t>(patch->Triangle(i)(k) - 1); };
      const bool reversed = faces.Current().Orientation() == TopAbs_REVERSED;
      mesh.triangles.push_back({corner(1), corner(reversed ? 3 : 2), corner(reversed ? 2 : 3)});
    }
  }
  if (!mesh.isMesh()) throw Error("holds no surface");
  return mesh;
}

}  // namespace
}  // namespace pcl_copydetect

void pclCopydetectReadModule(const std::filesystem::path& /*file*/, std::string_view bytes,
                             pcl_copydetect::Geometry& geometry) {
  try {
    geometry = pcl_copydetect::tessellate(pcl_copydetect::parse(bytes));
  } catch (const Standard_Failure& failure) {
    throw pcl_copydetect::Error(std::string("is not valid STEP: ") + failure.GetMessageString());
  }
}
