#include "describe/projection.h"

namespace pcl_copydetect {
namespace {

/// One column for each number of a spectrum, then the offset. test/benchmark/fit_projection.cpp writes the table.
constexpr std::array<float, kCodeSize*(kSpectrumSize + 1)> kProjection{
#include "describe/projection.inc"
};

}  // namespace

Code encode(const Spectrum& spectrum) {
  const Eigen::Matrix<float, kSpectrumSize + 1, 1> in = spectrum.homogeneous();
  Eigen::Array<float, kCodeSize, 1> out;
  kernels::multiply(kProjection.data(), kCodeSize, kSpectrumSize + 1, in.data(), out.data());
  Code code{};
  Eigen::Array<std::int8_t, kCodeSize, 1>::Map(code.data()) = out.max(-127).min(127).rint().cast<std::int8_t>();
  return code;
}

}  // namespace pcl_copydetect
