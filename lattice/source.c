#include "lattice/source.h"

#include "lattice/blas.h"
#include "lattice/kernels/contract.h"

hg_status hg_point_source(const hg_field source[2], const int position[4], int first_column,
                          int count) {
    const hg_geometry *geometry = source[0].geometry;
    for (int parity = 0; parity < 2; parity++)
        HG_TRY(hg_field_zero(source[parity]));
    int x[4];
    for (int axis = 0; axis < 4; axis++) {
        x[axis] = position[axis] - geometry->grid.origin[axis];
        if (x[axis] < 0 || x[axis] >= geometry->grid.local[axis])
            return HG_OK;
    }
    const hg_field field = source[hg_site_parity(geometry, x)];
    const size_t first = (size_t)hg_site_index(geometry, x) * field.components * field.width;
    const hg_point_args args = {(hg_complex *)field.data + first, first_column, field.width};
    return HG_LAUNCH_AT(64, hg_set_point, geometry->context, &args, 1, count);
}

/* In H + H^+ the gamma matrices cancel, which leaves the sum of the covariant hops. */
static hg_status smear_once(hg_operator *op, const hg_field out[2], const hg_field in[2],
                            double weight) {
    for (int parity = 0; parity < 2; parity++) {
        hg_hop hop = {.out = out[parity],
                      .in = in[1 - parity],
                      .x = in[parity],
                      .alpha = 1 - 6 * weight,
                      .beta = weight,
                      .plain = true,
                      .directions = HG_SPATIAL_DIRECTIONS};
        HG_TRY(op->hop(op, &hop));
        hop.x = out[parity];
        hop.alpha = 1;
        hop.dagger = true;
        HG_TRY(op->hop(op, &hop));
    }
    return HG_OK;
}

hg_status hg_gaussian_smear(hg_wilson *wilson, const hg_field field[2], const hg_field scratch[2],
                            double width, int steps) {
    for (int step = 0; step < steps; step++)
        HG_TRY(smear_once(&wilson->base, step % 2 ? field : scratch, step % 2 ? scratch : field,
                          width * width / (4.0 * steps)));
    for (int parity = 0; steps % 2 && parity < 2; parity++)
        HG_TRY(hg_field_copy(field[parity], scratch[parity]));
    return HG_OK;
}
