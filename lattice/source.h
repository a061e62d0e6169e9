/* Quark sources and smearing, on double-precision fields of the whole lattice. */
#ifndef HG_LATTICE_SOURCE_H
#define HG_LATTICE_SOURCE_H

#include "lattice/wilson.h"

/* Not collective. Sets `count` columns of the unit matrix on the site at the global `position`,
 * beginning with `first_column`, and everything else to 0. */
hg_status hg_point_source(const hg_field source[2], const int position[4], int first_column,
                          int count);

/* Collective. Gaussian smearing with the operator's spatial links. `scratch` is like `field`. */
hg_status hg_gaussian_smear(hg_wilson *wilson, const hg_field field[2], const hg_field scratch[2],
                            double width, int steps);

#endif
