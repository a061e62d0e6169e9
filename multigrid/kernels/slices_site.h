/* Site code of the kernels in multigrid/kernels/slices.h. */
#ifndef HG_MULTIGRID_KERNELS_SLICES_SITE_H
#define HG_MULTIGRID_KERNELS_SLICES_SITE_H

#include "lattice/fields/complex.h"
#include "lattice/kernels/site.h"
#include "multigrid/kernels/slices.h"

HG_SITE void set_site_code(const hg_site_code_args *a, int64_t site, int column, int width) {
    (void)column;
    (void)width;
    a->codes[a->lexical[site]] = 2 * (int)site + a->parity;
}
HG_SCALAR_KERNEL(hg_set_site_codes, hg_site_code_args, set_site_code)

HG_SITE void sum_slice_part(const hg_slices_args *a, int64_t item, int column, int width) {
    const int *codes = a->codes + item / a->parts * a->slice_sites;
    const int64_t part = item % a->parts;
    double norm2 = 0;
    for (int64_t k = a->slice_sites * part / a->parts; k < a->slice_sites * (part + 1) / a->parts;
         k++) {
        if (codes[k] % 2 != a->parity)
            continue;
        const hg_complex *site = a->field + (int64_t)(codes[k] / 2) * a->components * width;
        for (int quad = 0; quad < a->components; quad += 4) {
            HG_UNROLL
            for (int i = 0; i < 4; i++)
                norm2 += hg_cnorm2(load_number(&site[(quad + i) * width + column]));
        }
    }
    a->partial[item * width + column] = norm2;
}
HG_SCALAR_KERNEL(hg_sum_slice_parts, hg_slices_args, sum_slice_part)

HG_SITE void add_slice_parts(const hg_slices_args *a, int64_t t, int column, int width) {
    double sum = a->parity ? a->values[t * width + column] : 0;
    for (int part = 0; part < a->parts; part++)
        sum += a->partial[(t * a->parts + part) * width + column];
    a->values[t * width + column] = sum;
}
HG_SCALAR_KERNEL(hg_add_slice_parts, hg_slices_args, add_slice_parts)

HG_SITE void scale_site(const hg_slices_args *a, int64_t site, int column, int width) {
    const double factor = a->values[a->lexical[site] / a->slice_sites * width + column];
    for (int i = 0; i < a->components; i++) {
        hg_complex *number = &a->field[(site * a->components + i) * width + column];
        *number = hg_cscale(factor, *number);
    }
}
HG_SCALAR_KERNEL(hg_scale_slices, hg_slices_args, scale_site)

#endif
