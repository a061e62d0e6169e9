/* Checks of a distributed transform against serial ones of the whole field. */
#ifndef HG_TESTS_FFT3D_REFERENCE_H
#define HG_TESTS_FFT3D_REFERENCE_H

#include "fft3d/fft3d.h"
#include "tests/support/harness.h"

/* Collective. Plans both directions. Fails the test unless the forward transform of seeded data
 * agrees with a direct DFT and with FFTW, and the backward one restores the data. Returns the
 * choices that the plan made. */
hg_fft3d_choices hg_assert_transforms(const hg_comm *comm, hg_fft3d_problem problem,
                                      const hg_fft3d_choices *choices, bool in_place);

/* Collective. Checks `cases` seeded problems and choices on each of the first 1, 2, ... ranks. */
void hg_sweep_transforms(const hg_comm *world, const hg_transport_options *transport, int cases);

/* Collective. Checks fused packing on rows that the line kernel takes, as slabs and as pencils. */
void hg_assert_long_rows(const hg_comm *world, const hg_transport_options *transport);

/* Collective. Queues transforms of different data without waiting, so that a quick rank would write
 * to a slow one too early if nothing stopped it. */
void hg_assert_queued_transforms(const hg_comm *world, const hg_transport_options *transport);

#endif
