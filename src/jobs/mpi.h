#pragma once

#include <pcl_copydetect/cluster.h>

/// In the module that links MPI.
extern "C" pcl_copydetect::Cluster* pclCopydetectJoinMpi();
