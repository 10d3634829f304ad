#pragma once

#include <cstddef>

namespace pcl_copydetect::kernels {

/// c += a * b, for matrices stored by columns without gaps: a is rows x inner, and b is inner x columns. Eigen's own
/// product is held to the oldest vector instructions here, since Eigen must be compiled as PCL was.
void addProduct(const double* a, const double* b, double* c, std::size_t rows, std::size_t inner, std::size_t columns);

}  // namespace pcl_copydetect::kernels
