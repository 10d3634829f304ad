#pragma once

#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// A cloud's diameter, made robust: the distance that 98% of the pairs of points on its surface stay within, whatever
/// its density, strays and bits of background. The points must be in their own frame.
///
/// It is the measure of size that a scan shares best with its whole model, since one view keeps the outline. The mean
/// radius loses the far side, and the spacing is the sensor's.
float spanOf(Points points);

}  // namespace pcl_copydetect
