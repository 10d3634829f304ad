#pragma once

#include <pcl_copydetect/dedup.h>
#include <pcl_copydetect/geometry.h>
#include <pcl_copydetect/json.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstring>
#include <memory>

// Arrays cross by the buffer protocol, and not by pybind11/numpy.h, which misreads NumPy 2's arrays before pybind11
// 2.12. Text comes in as bytes and goes out as os.fsdecode gives it, so that any file name survives.
namespace pcl_copydetect::python {

namespace py = pybind11;

using Points = std::vector<Eigen::Vector3d>;

inline py::object decoded(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeFSDefaultAndSize(bytes.data(), std::ssize(bytes));
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(text);
}

inline py::object toPython(const Json& value) {
  if (value.is_object()) {
    py::dict fields;
    for (auto field = value.begin(); field != value.end(); ++field) fields[decoded(field.key())] = toPython(*field);
    return fields;
  }
  if (value.is_array()) {
    py::list items;
    for (const Json& item : value) items.append(toPython(item));
    return items;
  }
  if (value.is_string()) return decoded(value.get_ref<const std::string&>());
  if (value.is_boolean()) return py::bool_(value.get<bool>());
  if (value.is_number_integer()) return py::int_(value.get<std::int64_t>());
  if (value.is_number()) return py::float_(value.get<double>());
  return py::none();
}

/// A vector's memory, which a NumPy array keeps alive.
struct Buffer {
  std::shared_ptr<void> data;
  std::string format;
  py::ssize_t item_size;
  std::vector<py::ssize_t> shape;

  py::buffer_info info() const {
    std::vector<py::ssize_t> strides{item_size};
    if (shape.size() == 2) strides.insert(strides.begin(), shape[1] * item_size);
    return {data.get(), item_size, format, std::ssize(shape), shape, strides};
  }
};

/// Without a copy. A `Row` is one `Number` or several.
template <typename Number, typename Row>
py::object toArray(std::vector<Row> rows) {
  std::vector<py::ssize_t> shape{std::ssize(rows)};
  if constexpr (!std::is_same_v<Row, Number>) shape.push_back(sizeof(Row) / sizeof(Number));
  const auto owner = std::make_shared<std::vector<Row>>(std::move(rows));
  Buffer buffer{{owner, owner->data()}, py::format_descriptor<Number>::format(), sizeof(Number), shape};
  return py::module_::import("numpy").attr("asarray")(std::move(buffer));
}

template <typename Number, typename Row>
std::vector<Row> rowsOf(py::handle array) {
  const py::buffer_info info = py::reinterpret_borrow<py::buffer>(array).request();
  const std::size_t bytes = info.size * info.itemsize;
  if (info.format != py::format_descriptor<Number>::format() || bytes % sizeof(Row) != 0 ||
      PyBuffer_IsContiguous(info.view(), 'C') == 0) {
    throw py::type_error("the array is not contiguous, or of the wrong type or width");
  }
  std::vector<Row> rows(bytes / sizeof(Row));
  if (bytes > 0) std::memcpy(static_cast<void*>(rows.data()), info.ptr, bytes);
  return rows;
}

}  // namespace pcl_copydetect::python

namespace pybind11::detail {

template <>
struct type_caster<pcl_copydetect::Json> {
  PYBIND11_TYPE_CASTER(pcl_copydetect::Json, const_name("Any"));

  static handle cast(const pcl_copydetect::Json& json, return_value_policy /*policy*/, handle /*parent*/) {
    return pcl_copydetect::python::toPython(json).release();
  }
};

template <>
struct type_caster<pcl_copydetect::python::Points> {
  PYBIND11_TYPE_CASTER(pcl_copydetect::python::Points, const_name("numpy.ndarray"));

  bool load(handle array, bool /*convert*/) {
    value = pcl_copydetect::python::rowsOf<double, Eigen::Vector3d>(array);
    return true;
  }

  static handle cast(pcl_copydetect::python::Points points, return_value_policy /*policy*/, handle /*parent*/) {
    return pcl_copydetect::python::toArray<double>(std::move(points)).release();
  }
};

/// From the package's Geometry, and to the arguments of its constructor.
template <>
struct type_caster<pcl_copydetect::Geometry> {
  PYBIND11_TYPE_CASTER(pcl_copydetect::Geometry, const_name("Geometry"));

  bool load(handle shape, bool /*convert*/) {
    using pcl_copydetect::python::rowsOf;
    value.points = rowsOf<double, Eigen::Vector3d>(shape.attr("points"));
    value.triangles = rowsOf<std::uint32_t, pcl_copydetect::Triangle>(shape.attr("triangles"));
    value.loose_points = rowsOf<double, Eigen::Vector3d>(shape.attr("loose_points"));
    if (const object viewpoint = shape.attr("viewpoint"); !viewpoint.is_none())
      value.viewpoint = rowsOf<double, Eigen::Vector3d>(viewpoint).at(0);
    value.sha256 = shape.attr("sha256").cast<std::string>();
    const object encode = module_::import("os").attr("fsencode");
    for (const handle named : shape.attr("objects"))
      value.objects.push_back({encode(named[int_(0)]).cast<std::string>(), named[int_(1)].cast<std::size_t>()});
    return true;
  }

  static handle cast(pcl_copydetect::Geometry shape, return_value_policy /*policy*/, handle /*parent*/) {
    using pcl_copydetect::python::toArray;
    dict fields;
    fields["points"] = toArray<double>(std::move(shape.points));
    fields["triangles"] = toArray<std::uint32_t>(std::move(shape.triangles));
    fields["loose_points"] = toArray<double>(std::move(shape.loose_points));
    if (const auto& place = shape.viewpoint)
      fields["viewpoint"] = toArray<double>(std::vector(place->begin(), place->end()));
    fields["sha256"] = shape.sha256;
    list objects;
    for (const auto& [title, first_triangle] : shape.objects)
      objects.append(pybind11::make_tuple(pcl_copydetect::python::decoded(title), first_triangle));
    fields["objects"] = objects;
    return fields.release();
  }
};

template <>
struct type_caster<pcl_copydetect::NamedShape> {
  PYBIND11_TYPE_CASTER(pcl_copydetect::NamedShape, const_name("tuple[bytes, Geometry]"));

  bool load(handle named, bool /*convert*/) {
    std::tie(value.name, value.geometry) = named.cast<std::pair<std::string, pcl_copydetect::Geometry>>();
    return true;
  }
};

}  // namespace pybind11::detail
