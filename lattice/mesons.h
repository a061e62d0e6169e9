/* Meson correlators; docs/conventions.md defines them. */
#ifndef HG_LATTICE_MESONS_H
#define HG_LATTICE_MESONS_H

#include "lattice/field.h"
#include "lattice/kernels/contract.h"

/* "A-B" is A at the sink and B at the source. */
extern const char *const hg_meson_names[HG_MESON_CHANNELS];
enum { HG_PION_CHANNEL = 5 };

/* Not collective. Fills the device array densities[channel][lexical site] from two propagators:
 * double-precision fields whose twelve columns are numbered like components. */
hg_status hg_meson_densities(const hg_field first[2], const hg_field second[2],
                             hg_complex *densities);

#endif
