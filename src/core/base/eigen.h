// The core includes Eigen only through this header. R passes RcppEigen's
// include directory with -I, so gcc emits about a thousand attribute warnings
// from Eigen's templates. Headers included by a system header are system
// headers too, which suppresses them.
#pragma once
#pragma GCC system_header

#include <Eigen/Core>
