/* Aggregates of sites, and the transfers between a level and the next coarser one.
 * A basis is a fine field whose columns are the vectors of every aggregate, both chiralities. */
#ifndef HG_MULTIGRID_CYCLE_TRANSFER_H
#define HG_MULTIGRID_CYCLE_TRANSFER_H

#include "lattice/fields/field.h"
#include "multigrid/kernels/transfer.h"

typedef struct {
    hg_geometry *fine, *coarse;
    int count; /* on this rank */
    hg_aggregate_tables tables[2];
    /* Device. Where only the fine level is split: coarse_site of every rank's aggregates. */
    int *gathered_site;
} hg_aggregates;

/* Collective. Cuts each rank's brick into as many aggregates as it has coarse sites; along an axis
 * their extents differ by one at most. The coarse geometry is split like the fine one, or whole on
 * every rank. */
hg_status hg_aggregates_create(hg_pool *pool, hg_geometry *fine, hg_geometry *coarse,
                               hg_aggregates *aggregates);

/* Collective. coarse = basis^+ fine, where the other fine parity counts as 0. */
hg_status hg_restrict(const hg_aggregates *aggregates, hg_field basis, const hg_field coarse[2],
                      hg_field fine);

/* Collective. The sum of that over `count` fine parities. */
hg_status hg_restrict_parities(const hg_aggregates *aggregates, const hg_field *basis,
                               const hg_field coarse[2], const hg_field *fine, int count);

/* Not collective. hg_restrict for this rank's aggregates only, optionally adding to `coarse`, and
 * optionally over only those sites whose hop in a direction of the mask `face` leaves them.
 * `coarse` may have a higher precision than the rest. */
hg_status hg_restrict_locally(const hg_aggregates *aggregates, hg_field basis,
                              const hg_field coarse[2], hg_field fine, unsigned face, bool add);

/* Not collective. fine = basis coarse, on one fine parity. */
hg_status hg_prolong(const hg_aggregates *aggregates, hg_field basis, hg_field fine,
                     const hg_field coarse[2]);

/* Not collective. fine = weights[0] basis coarse + weights[1] addend, which is another field like
 * `fine`, or empty. */
hg_status hg_prolong_and_add(const hg_aggregates *aggregates, hg_field basis, hg_field fine,
                             const hg_field coarse[2], hg_field addend, const double weights[2]);

/* Not collective. out = `in`, with each chirality times its factor. */
hg_status hg_scale_by_chirality(hg_field out, hg_field in, float first, float second);

#endif
