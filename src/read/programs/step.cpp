// STEP through OpenCASCADE.
#include <pcl_copydetect/error.h>

#include <BRepBndLib.hxx>
#include <BRepGProp.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <BRep_Builder.hxx>
#include <BRep_TVertex.hxx>
#include <BRep_Tool.hxx>
#include <Bnd_Box.hxx>
#include <GProp_GProps.hxx>
#include <Interface_Check.hxx>
#include <STEPConstruct_ExternRefs.hxx>
#include <STEPControl_Reader.hxx>
#include <StepBasic_Product.hxx>
#include <StepBasic_ProductDefinition.hxx>
#include <StepBasic_ProductDefinitionFormation.hxx>
#include <StepData_StepModel.hxx>
#include <StepShape_AdvancedBrepShapeRepresentation.hxx>
#include <StepShape_ConnectedFaceSet.hxx>
#include <StepShape_Face.hxx>
#include <StepShape_OrientedFace.hxx>
#include <StepShape_ShellBasedSurfaceModel.hxx>
#include <StepShape_SolidModel.hxx>
#include <TopExp_Explorer.hxx>
#include <TopoDS.hxx>
#include <TopoDS_Iterator.hxx>
#include <TransferBRep.hxx>
#include <Transfer_TransientProcess.hxx>
#include <XSControl_TransferReader.hxx>
#include <XSControl_WorkSession.hxx>
#include <map>
#include <sstream>

#include "base/input_limits.h"
#include "read/file_bytes.h"
#include "read/programs/program.h"
#include "read/programs/step_meshes.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

Eigen::Affine3d poseOf(const TopoDS_Shape& shape) {
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();
  for (int i = 0; i < 12; ++i) pose(i / 4, i % 4) = shape.Location().Transformation().Value(i / 4 + 1, i % 4 + 1);
  return pose;
}

[[noreturn]] void failOnFace(const std::string& which) {
  throw Error(fmt::format("is damaged: {} cannot be built, and the shape would have a hole", which));
}

/// The faces of a shape that has been meshed.
Geometry trianglesOf(const TopoDS_Shape& shape, double least_area) {
  Geometry mesh;
  for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) {
    TopLoc_Location place;
    const auto& patch = BRep_Tool::Triangulation(TopoDS::Face(faces.Current()), place);
    if (patch.IsNull()) {
      GProp_GProps facts;
      BRepGProp::SurfaceProperties(faces.Current(), facts);
      if (std::abs(facts.Mass()) > least_area) failOnFace("a face");
      continue;
    }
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
  return mesh;
}

/// The files of one model. An assembly may use a part's file many times.
class StepFiles {
 public:
  explicit StepFiles(Companions& companions) : companions_(companions) {}

  Geometry read(const fs::path& file);

  const Geometry& part(const std::string& reference, const fs::path& referrer) {
    const fs::path file = companions_.find(reference, referrer);
    const auto [place, is_new] = parts_.try_emplace(file);
    if (is_new) place->second = withName(file.filename(), [&] { return read(file); });
    if (!place->second.isMesh()) throw Error("is damaged: its files refer to each other in a circle");
    return place->second;
  }

 private:
  Companions& companions_;
  std::map<fs::path, Geometry> parts_;
};

class StepFile {
 public:
  StepFile(const fs::path& file, StepFiles& files) {
    parse(file);
    const std::map<Handle(StepBasic_ProductDefinition), std::string> elsewhere = markExternalParts(file, files);
    reader_.TransferRoots();
    for (const auto& [product, reference] : elsewhere) {
      const TopoDS_Shape shape = resultOf(product);
      if (shape.IsNull() || !TopExp_Explorer(shape, TopAbs_VERTEX).More())
        throw Error(fmt::format("keeps a part in {}, which is not STEP; export it as one file", excerpt(reference)));
    }
    for (int i = 1; i <= reader_.Model()->NbEntities(); ++i) inspect(i);
  }

  Geometry tessellate() {
    const TopoDS_Shape shape = reader_.OneShape();
    if (shape.IsNull()) throw Error("holds no shape");
    Bnd_Box box;
    for (TopExp_Explorer faces(shape, TopAbs_FACE); faces.More(); faces.Next()) BRepBndLib::Add(faces.Current(), box);
    if (!box.IsVoid()) {
      constexpr double kSag = 2e-4, kTurn = 0.25;  // of the diagonal; radians
      const BRepMesh_IncrementalMesh mesher(shape, kSag * std::sqrt(box.SquareExtent()), false, kTurn);
      least_area_ = 1e-5 * box.SquareExtent();  // slivers that the mesher gives up on are common, and harmless
    }
    Geometry whole;
    collect(shape, "", whole);
    if (!whole.isMesh()) throw Error("holds no surface");
    return whole;
  }

 private:
  void parse(const fs::path& file) {
    const FileBytes bytes(file);
    std::string storage;
    const std::string_view text = asUtf8(bytes.view(), storage);
    if (text.substr(0, 1024).find("ISO-10303-21") == std::string_view::npos) throw Error("is not a STEP file");
    if (text.rfind("END-ISO-10303-21") == std::string_view::npos) throw Error("is truncated: its end mark is missing");
    std::istringstream stream(withMeshesAsMarkers(text, meshes_));
    if (reader_.ReadStream("", stream) != IFSelect_RetDone) throw Error("is not valid STEP");
    reader_.WS()->TransferReader()->BeginTransfer();
    process_ = reader_.WS()->TransferReader()->TransientProcess();
  }

  TopoDS_Shape resultOf(const Handle(Standard_Transient) & entity) const {
    return TransferBRep::ShapeResult(process_->Find(entity));
  }

  /// Reads the parts that lie in other STEP files, and returns the products that refer to files of other kinds.
  std::map<Handle(StepBasic_ProductDefinition), std::string> markExternalParts(const fs::path& file, StepFiles& files) {
    std::map<Handle(StepBasic_ProductDefinition), std::string> others;
    STEPConstruct_ExternRefs references(reader_.WS());
    references.LoadExternRefs();
    for (int i = 1; i <= references.NbExternRefs(); ++i) {
      const Handle(StepBasic_ProductDefinition) product = references.ProdDef(i);
      const char* name = references.FileName(i);
      if (product.IsNull() || name == nullptr || process_->IsBound(product)) continue;
      if (extensionOf(name) != "stp" && extensionOf(name) != "step") {
        others[product] = name;
      } else if (fs::path(name).filename() != file.filename()) {
        const Eigen::Vector3d at = markerFor(meshes_.size());
        meshes_.push_back(files.part(name, file));
        TopoDS_Vertex marker;
        BRep_Builder().MakeVertex(marker, {at.x(), at.y(), at.z()}, 1e-7);
        TransferBRep::SetShapeResult(process_, product, marker);
      }
    }
    return others;
  }

  /// A transfer goes on past whatever it cannot build, so each face that it should have built is looked up.
  void inspect(int number) {
    const Handle(Standard_Transient) entity = reader_.Model()->Value(number);
    const auto label = [&](const Handle(Standard_Transient) & of) {
      return fmt::format("its entity #{}", reader_.StepModel()->IdentLabel(of));
    };
    const bool is_body = entity->IsKind(STANDARD_TYPE(StepShape_SolidModel)) ||
                         entity->IsKind(STANDARD_TYPE(StepShape_ShellBasedSurfaceModel)) ||
                         entity->IsKind(STANDARD_TYPE(StepShape_AdvancedBrepShapeRepresentation));
    if (is_body && reader_.Model()->Check(number, true)->HasFailed()) failOnFace(label(entity));
    if (process_->Find(entity).IsNull()) return;
    if (entity->IsKind(STANDARD_TYPE(StepShape_SolidModel)) && resultOf(entity).IsNull()) failOnFace(label(entity));
    if (const auto shell = Handle(StepShape_ConnectedFaceSet)::DownCast(entity)) {
      for (int i = 1; i <= shell->NbCfsFaces(); ++i) {
        Handle(StepShape_Face) face = shell->CfsFacesValue(i);
        if (const auto oriented = Handle(StepShape_OrientedFace)::DownCast(face)) face = oriented->FaceElement();
        if (face.IsNull()) failOnFace("a face of " + label(shell));
        if (process_->Find(face).IsNull() || !process_->Find(face)->HasResult()) failOnFace(label(face));
      }
    }
    const auto product = Handle(StepBasic_ProductDefinition)::DownCast(entity);
    if (product.IsNull() || product->Formation().IsNull() || product->Formation()->OfProduct().IsNull()) return;
    const auto name = product->Formation()->OfProduct()->Name();
    if (!name.IsNull() && !resultOf(product).IsNull()) names_[resultOf(product).TShape().get()] = name->ToCString();
  }

  void collect(const TopoDS_Shape& shape, std::string name, Geometry& whole) const {
    if (const auto own = names_.find(shape.TShape().get()); own != names_.end()) name = own->second;
    if (shape.ShapeType() == TopAbs_COMPOUND) {
      for (TopoDS_Iterator child(shape); child.More(); child.Next()) collect(child.Value(), name, whole);
    } else if (shape.ShapeType() != TopAbs_VERTEX) {
      place(trianglesOf(shape, least_area_), Eigen::Affine3d::Identity(), name, whole);
    } else {
      const gp_Pnt at = Handle(BRep_TVertex)::DownCast(shape.TShape())->Pnt();
      const std::optional<std::size_t> mesh = meshMarkedBy({at.X(), at.Y(), at.Z()});
      if (mesh && *mesh < meshes_.size()) place(meshes_[*mesh], poseOf(shape) * Eigen::Scaling(at.X()), name, whole);
    }
  }

  STEPControl_Reader reader_;
  Handle(Transfer_TransientProcess) process_;
  std::vector<Geometry> meshes_;
  std::map<const TopoDS_TShape*, std::string> names_;
  double least_area_ = 0;
};

Geometry StepFiles::read(const fs::path& file) {
  return StepFile(file, *this).tessellate();
}

}  // namespace

Geometry readInProgram(const fs::path& file, Companions& companions) try {
  return StepFiles(companions).read(file);
} catch (const Standard_Failure& failure) {
  throw Error(std::string("is not valid STEP: ") + failure.GetMessageString());
}

}  // namespace pcl_copydetect
