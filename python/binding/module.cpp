// pcl_copydetect._core: the public API, call for call. The package around it checks the arguments and names the
// results, and _core.pyi gives the types. It is one file, since each takes long to compile.
#include <omp.h>
#include <pcl_copydetect/catalogue.h>
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/inspection_report.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/shards.h>

#include "casters.h"
#include "interruption.h"

namespace pcl_copydetect::python {
namespace {

using std::optional;
using std::string;
using std::vector;
using NoGil = py::call_guard<py::gil_scoped_release>;
/// Sixteen numbers, row by row.
using Rows = std::array<double, 16>;

Eigen::Affine3d transformOf(const Rows& rows) {
  return Eigen::Affine3d(Eigen::Matrix4d(rows.data()).transpose());
}

void bindError(py::module_& module) {
  // Never released, since that could come after the interpreter's end.
  static PyObject* const error = PyErr_NewExceptionWithDoc(
      "pcl_copydetect.Error", "Input that cannot be used. The message names the cause, and the file if there is one.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = py::handle(error);
  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& failure) {
      PyErr_SetObject(error, decoded(failure.what()).ptr());
    }
  });
}

void bindShapes(py::module_& module) {
  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer(&Buffer::info);
  module.def(
      "read",
      [](const string& file, const optional<std::array<double, 5>>& pinhole, const string& camera,
         optional<double> depth_scale) {
        DepthOptions depth{.intrinsics = {}, .camera_file = camera, .depth_scale = depth_scale};
        if (pinhole) depth.intrinsics = std::make_from_tuple<Intrinsics>(*pinhole);
        return readGeometry(file, depth);
      },
      NoGil());
  module.def(
      "compare",
      [](const string& model_name, const Geometry& model, const string& query_name, const Geometry& query) {
        return toJson(model_name, query_name, compare(model, query));
      },
      NoGil());
  module.def("inspect", [](const Geometry& model, const Geometry& scan, double tolerance, double scale) {
    Inspection inspection = [&] {
      const py::gil_scoped_release no_gil;
      return inspect(model, scan, {.tolerance = tolerance, .scale = scale});
    }();
    return py::make_tuple(toJsonLine("", "", inspection), toArray<float>(std::move(inspection.deviations)));
  });
}

void bindCpd(py::module_& module) {
  py::enum_<CpdModel>(module, "CpdModel")
      .value("rigid", CpdModel::kRigid)
      .value("affine", CpdModel::kAffine)
      .value("nonrigid", CpdModel::kNonrigid);
  module.def("cpd", [](const Points& source, const Points& target, CpdModel model, double outliers, double min_scale,
                       double max_scale, const optional<Rows>& guess, int iterations, double beta, double lambda) {
    CpdOptions options;
    options.model = model;
    options.outlier_weight = outliers;
    options.min_scale = min_scale;
    options.max_scale = max_scale;
    options.guess = guess.transform(transformOf);
    options.max_iterations = iterations;
    options.beta = beta;
    options.lambda = lambda;
    const CpdResult result = interruptibly(py::none(), [&](const Progress& progress) {
      options.progress = progress;
      return alignByCpd(source, target, options);
    });
    const Json fields{{"transform", toJson(result.transform)},
                      {"iterations", result.iterations},
                      {"scale", result.scale},
                      {"sigma", result.sigma},
                      {"stop", toString(result.stop)}};
    return py::make_tuple(fields, py::make_tuple(result.field.centres, result.field.width, result.field.weights));
  });
  module.def(
      "apply_cpd",
      [](const Points& points, const Rows& transform, const Points& centres, double width, const Points& weights) {
        const CpdField field{.centres = centres, .width = width, .weights = weights};
        return CpdResult{.transform = transformOf(transform), .field = field}.apply(points);
      },
      NoGil());
}

Json toJson(const CatalogueEntry& entry) {
  return {{"model", entry.name}, {"points", entry.points}, {"triangles", entry.triangles}, {"sha256", entry.sha256},
          {"file", entry.file},  {"tags", entry.tags},     {"stock", entry.stock}};
}

void bindCatalogue(py::module_& module) {
  module.def("holds_catalogue", &Shards::exist, NoGil());
  py::class_<Catalogue>(module, "Catalogue")
      .def(py::init([](const optional<string>& file, bool create) {
        const py::gil_scoped_release no_gil;
        return file ? Catalogue(*file, create ? Catalogue::Open::kOrCreate : Catalogue::Open::kExisting) : Catalogue();
      }))
      .def(
          "add",
          [](Catalogue& catalogue, const string& name, const Geometry& model, const Tags& tags, bool stock) {
            catalogue.add(name, model, {.tags = tags, .stock = stock});
          },
          NoGil())
      .def("remove", &Catalogue::remove, NoGil())
      .def("merge", &Catalogue::merge, NoGil())
      .def("size", &Catalogue::size, NoGil())
      .def("empty", &Catalogue::empty, NoGil())
      .def("geometry", &Catalogue::geometry, NoGil())
      .def(
          "find",
          [](const Catalogue& catalogue, const string& name) {
            const optional<CatalogueEntry> entry = catalogue.find(name);
            return entry ? toJson(*entry) : Json();
          },
          NoGil())
      .def(
          "list",
          [](const Catalogue& catalogue) {
            Json entries = Json::array();
            for (const CatalogueEntry& entry : catalogue.list()) entries.push_back(toJson(entry));
            return entries;
          },
          NoGil())
      .def("search", [](const Catalogue& catalogue, const string& name, const Geometry& query, std::size_t top,
                        const decltype(SearchOptions::except)& except) {
        return interruptibly(py::none(), [&](const Progress& progress) {
          Json matches = Json::array();
          for (const Hit& hit : catalogue.search(query, {.top = top, .except = except, .progress = progress}))
            matches.emplace_back(toJson(hit.model, name, hit))["tags"] = hit.tags;
          return Json{{"query", name}, {"matches", matches}};
        });
      });
}

Json toJsonWithTags(const string& query, const SceneObject& object) {
  Json line = toJson(query, object);
  for (std::size_t i = 0; i < object.candidates.size(); ++i) line["matches"][i]["tags"] = object.candidates[i].tags;
  return line;
}

void bindIdentifier(py::module_& module) {
  py::class_<Identifier>(module, "Identifier")
      .def(py::init([](const Catalogue& catalogue, const py::object& listener) {
        return interruptibly(listener, [&](const Progress& progress) { return Identifier(catalogue, progress); });
      }))
      .def("identify", [](const Identifier& identifier, const string& name, Geometry scan, std::size_t top,
                          optional<double> scale, bool scene) {
        const IdentifyOptions options{.top = top, .scale = scale};
        vector<SceneObject> objects = [&]() -> vector<SceneObject> {
          const py::gil_scoped_release no_gil;
          if (scene) return identifier.identifyScene(scan, options);
          vector<Candidate> candidates = identifier.identify(scan, options);
          return {{.points = cleaned(std::move(scan)), .candidates = std::move(candidates)}};
        }();
        py::list found;
        for (SceneObject& object : objects)
          found.append(py::make_tuple(toJsonWithTags(name, object), toArray<pcl::index_t>(std::move(object.indices))));
        return found;
      });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = PCL_COPYDETECT_VERSION;
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_hard); });
  bindError(module);
  bindShapes(module);
  bindCpd(module);
  bindCatalogue(module);
  bindIdentifier(module);
}

}  // namespace pcl_copydetect::python
