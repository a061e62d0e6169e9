/* The search for one real eigenvalue of S that lies far nearer to 0 than the rest.
 *
 * The cycle magnifies its errors on such a mode, and in 16 bits it may not solve for it at all. A
 * twist of the coarse levels makes the cycle leave the mode alone. The left vector follows from the
 * right one by the action's reflection, so their errors enter only in second order. Calls are
 * collective unless they say otherwise. */
#ifndef HG_MULTIGRID_SETUP_LONE_MODE_H
#define HG_MULTIGRID_SETUP_LONE_MODE_H

#include "lattice/actions/action.h"
#include "multigrid/setup/hierarchy.h"

/* The fields are in single precision, with the same vector in every column. */
typedef struct {
    hg_pool pool;
    bool is_found;
    double eigenvalue;           /* its size */
    hg_field right, image, left; /* image = S right */
    hg_complex product;          /* <left, image> */
} hg_lone_mode;

/* Looks for one in the first near-null vector, which rounds of inverse iteration turn towards the
 * lowest mode. Its fields get the width of `shape`. `mode` must hold none, and the hierarchy must
 * have no cycle. It is left with an `extra_twist` only if one is found. */
hg_status hg_find_lone_mode(hg_hierarchy *hierarchy, const hg_action *action, hg_field shape,
                            hg_lone_mode *mode);

/* Not collective. Accepts a zeroed mode. */
void hg_lone_mode_release(hg_lone_mode *mode);

#endif
