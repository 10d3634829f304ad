#include <pcl_copydetect/error.h>
#include <pcl_copydetect/paper_pictures.h>

#include "report/pictures.h"

namespace pcl_copydetect {

PaperPictures picturesOf(const PaperMatrices& matrices) {
  if (matrices.p.size() == 0 || matrices.low_rank.size() == 0) throw Error("an empty matrix cannot be drawn");
  const double full = matrices.p.maxCoeff();
  return {.p = pictureOfMatrix(matrices.p, full), .low_rank = pictureOfMatrix(matrices.low_rank, full)};
}

}  // namespace pcl_copydetect
