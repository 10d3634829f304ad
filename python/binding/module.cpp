// pcl_copydetect._core: the public API, call for call. The package around it checks the arguments and names the
// results, and _core.pyi gives the types. It is one file, since each takes long to compile.
#include <omp.h>
#include <pcl_copydetect/catalogue.h>
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/dedup.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/inspection_report.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/report.h>
#include <pcl_copydetect/shards.h>
#include <pcl_copydetect/threads.h>

#include "casters.h"
#include "interruption.h"

namespace pcl_copydetect::python {
namespace {

using std::optional;
using std::string;
using std::vector;
using NoGil = py::call_guard<WithoutGil>;
/// Sixteen numbers, row by row.
using Rows = std::array<double, 16>;

/// All that a report needs of a result, which is more than its JSON.
struct Finding {
  decltype(ReportItem::finding) value;
};

Eigen::Affine3d fromRows(const Rows& rows) {
  return Eigen::Affine3d(Eigen::Matrix4d(rows.data()).transpose());
}

void bindError(py::module_& module) {
  // Never released, since that could come after the interpreter's end.
  static PyObject* const error = PyErr_NewExceptionWithDoc(
      "pcl_copydetect.Error", "Input that cannot be used. The message names the cause, and the file if there is one.",
      PyExc_ValueError, nullptr);
  module.attr("Error") = py::handle(error);
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const Error& failure) {
      PyErr_SetObject(error, decoded(failure.what()).ptr());
    }
  });
}

void bindShapes(py::module_& module) {
  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer(&Buffer::info);
  module.def(
      "read",
      [](const string& file, const string& format, const optional<std::array<double, 5>>& pinhole, const string& camera,
         optional<double> depth_scale) {
        DepthOptions depth{.intrinsics = {}, .camera_file = camera, .depth_scale = depth_scale};
        if (pinhole) depth.intrinsics = std::make_from_tuple<Intrinsics>(*pinhole);
        return readFound({.path = file, .format = format}, depth);
      },
      NoGil());
  module.def(
      "list_inputs",
      [](const vector<string>& paths, const string& format) {
        Json found = Json::array();
        for (const FoundFile& file : listInputs(paths, {.format = format})) {
          if (!file.doubtful) found.push_back(Json::array({file.path, file.failure}));
        }
        return found;
      },
      NoGil());
  module.def(
      "compare",
      [](const string& model_name, const Geometry& model, const string& query_name, const Geometry& query) {
        const Match match = compare(model, query);
        return std::pair(toJson(model_name, query_name, match), Finding{match});
      },
      NoGil());
  py::class_<Inspection>(module, "Inspection")
      .def(py::init([](const Geometry& model, const Geometry& scan, double tolerance, double scale) {
        const WithoutGil no_gil;
        return inspect(model, scan, {.tolerance = tolerance, .scale = scale});
      }))
      .def("json", [](const Inspection& inspection) { return toJsonLine("", "", inspection); })
      .def("deviations", [](const Inspection& inspection) { return toArray<float>(inspection.deviations); });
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
    options.guess = guess.transform(fromRows);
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
        return CpdResult{.transform = fromRows(transform), .field = field}.apply(points);
      },
      NoGil());
}

void bindCatalogue(py::module_& module) {
  module.def("holds_catalogue", &Shards::exist, NoGil());
  py::class_<Catalogue>(module, "Catalogue")
      .def(py::init([](const optional<string>& file, bool create) {
        const WithoutGil no_gil;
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
          vector<Finding> findings;
          for (const Hit& hit : catalogue.search(query, {.top = top, .except = except, .progress = progress})) {
            matches.push_back(toJson(name, hit));
            findings.push_back({Match(hit)});
          }
          return std::pair(Json{{"query", name}, {"matches", matches}}, findings);
        });
      });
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
          const WithoutGil no_gil;
          if (scene) return identifier.identifyScene(scan, options);
          vector<Candidate> candidates = identifier.identify(scan, options);
          return {{.points = cleaned(std::move(scan)), .candidates = std::move(candidates)}};
        }();
        py::list found;
        for (SceneObject& object : objects) {
          py::list findings;
          for (const Candidate& candidate : object.candidates) findings.append(Finding{candidate});
          found.append(py::make_tuple(toJson(name, object), toArray<pcl::index_t>(std::move(object.indices)),
                                      std::move(object.points), findings));
        }
        return found;
      });
}

template <typename Input>
Json groupsOf(const vector<Input>& inputs, vector<Input> against, const string& level, bool related,
              const string& catalogue, bool stop_at_error, const py::object& listener) {
  Json found{{"groups", Json::array()}, {"errors", Json::array()}, {"linked", Json::array()}};
  BasicDedupOptions<Input> options{
      .against = std::move(against), .level = levelNamed(level), .related = related, .catalogue = catalogue};
  if (!stop_at_error) options.complain = [&](const string& message) { found["errors"].push_back(message); };
  options.on_linked = [&](const string& path, const string& other) {
    found["linked"].push_back(Json::array({path, other}));
  };
  return interruptibly(listener, [&](const Progress& progress) {
    options.progress = progress;
    for (const DuplicateGroup& group : dedup(inputs, options)) found["groups"].push_back(toJson(group));
    return std::move(found);
  });
}

void bindDedup(py::module_& module) {
  module.def("dedup_files", &groupsOf<string>);
  module.def("dedup_shapes", &groupsOf<NamedShape>);
}

void bindReports(py::module_& module) {
  using Item = std::tuple<string, optional<ReportShape>, ReportShape, optional<Finding>>;
  py::class_<Finding>(module, "Finding").doc() = "A result, as a report needs it.";
  py::class_<ReportShape>(module, "ReportShape")
      .def(py::init([](const string& name, Geometry geometry, const Tags& tags, bool named_by_id) {
        const auto load = [held = std::make_shared<const Geometry>(std::move(geometry))] { return *held; };
        return ReportShape{.name = name, .load = load, .tags = tags, .named_by_id = named_by_id};
      }));
  module.def("report_page", [](const string& title, const vector<Item>& given, const string& note, bool embed_meshes) {
    vector<ReportItem> items;
    for (const auto& [heading, model, query, finding] : given)
      items.push_back({heading, model.value_or(ReportShape()), query, finding.value_or(Finding()).value});
    return py::bytes(interruptibly(py::none(), [&](const Progress& progress) {
      return reportPage(title, items, {.note = note, .embed_meshes = embed_meshes, .progress = progress});
    }));
  });
  module.def("inspection_page", [](const ReportShape& model, const ReportShape& scan, const Inspection& inspection,
                                   const string& note, bool embed_meshes) {
    return py::bytes(interruptibly(py::none(), [&](const Progress& progress) {
      return reportPage(model.name, model.load(), scan.name, scan.load(), inspection,
                        {.note = note, .embed_meshes = embed_meshes, .progress = progress});
    }));
  });
  module.def("replace_file", [](const string& file, const string& bytes) { replaceFile(file, bytes); }, NoGil());
}

void bindThreads(py::module_& module) {
  py::class_<ThreadLimit>(module, "ThreadLimit").def(py::init<unsigned int>());
  module.def("end_threads", [] { omp_pause_resource_all(omp_pause_hard); });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = PCL_COPYDETECT_VERSION;
  bindError(module);
  bindThreads(module);
  bindShapes(module);
  bindCpd(module);
  bindCatalogue(module);
  bindIdentifier(module);
  bindDedup(module);
  bindReports(module);
}

}  // namespace pcl_copydetect::python
