#pragma once

#include "describe/balls.h"

namespace pcl_copydetect {

/// Projects a spectrum onto the directions that tell shapes apart best, scaled so that what copying does to a ball
/// moves it about equally along each. Catalogues store codes, so the projection is part of their format.
Code encode(const Spectrum& spectrum);

}  // namespace pcl_copydetect
