#include "lattice/mesons.h"

#include <string.h>

const char *const hg_meson_names[HG_MESON_CHANNELS] = {
    "1-1",       "gx-gx",     "gy-gy",     "gz-gz",     "gt-gt",     "g5-g5",
    "gxg5-gxg5", "gyg5-gyg5", "gzg5-gzg5", "gtg5-gtg5", "gxgy-gxgy", "gxgz-gxgz",
    "gygz-gygz", "gxgt-gxgt", "gygt-gygt", "gzgt-gzgt", "gtg5-g5",   "g5-gtg5"};

/* The product that a name spells, up to its dash or its end. */
static hg_gamma spelled(const char *name) {
    static const char AXES[] = "xyzt";
    hg_gamma product = hg_gamma_unit();
    for (; name[0] == 'g'; name += 2)
        product = hg_gamma_product(
            product,
            name[1] == '5' ? hg_gamma_5() : hg_gamma_axis((int)(strchr(AXES, name[1]) - AXES)));
    return product;
}

hg_status hg_meson_densities(const hg_field first[2], const hg_field second[2],
                             hg_complex *densities) {
    const hg_geometry *geometry = first[0].geometry;
    hg_meson_args args = {.densities = densities, .volume = hg_volume(geometry->grid.local)};
    for (int channel = 0; channel < HG_MESON_CHANNELS; channel++) {
        const char *name = hg_meson_names[channel];
        args.left[channel] = hg_gamma_product(hg_gamma_5(), spelled(name));
        args.right[channel] = hg_gamma_product(spelled(strchr(name, '-') + 1), hg_gamma_5());
    }
    for (int parity = 0; parity < 2; parity++) {
        args.first = first[parity].data;
        args.second = second[parity].data;
        args.lexical = geometry->lexical[parity];
        HG_TRY(HG_LAUNCH_AT(64, hg_contract_mesons, geometry->context, &args,
                            geometry->sites[parity], HG_MESON_CHANNELS));
    }
    return HG_OK;
}
