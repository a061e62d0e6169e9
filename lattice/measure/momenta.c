/* Projection onto momenta. momenta.h has the formulas. */
#include "lattice/measure/momenta.h"

#include "core/timers.h"
#include "lattice/fields/complex.h"
#include "lattice/kernels/contract.h"

#include <math.h>
#include <string.h>

int hg_list_momenta(int max_momentum2, int (*momenta)[3]) {
    int count = 0;
    for (int square = 0; square <= max_momentum2; square++) {
        const int reach = (int)sqrt(square);
        const int box[4] = {2 * reach + 1, 2 * reach + 1, 2 * reach + 1, 1};
        int at[4] = {0};
        do {
            const int n[3] = {at[0] - reach, at[1] - reach, at[2] - reach};
            if (n[0] * n[0] + n[1] * n[1] + n[2] * n[2] != square)
                continue;
            if (momenta)
                memcpy(momenta[count], n, sizeof n);
            count++;
        } while (hg_next_site(at, box));
    }
    return count;
}

int hg_count_momenta(int max_momentum2) {
    return hg_list_momenta(max_momentum2, NULL);
}

static int wrap(int x, int extent) {
    return (x % extent + extent) % extent;
}

/* Where the momentum lies in this rank's part of the spectrum, or -1. */
static int64_t spectrum_offset(const hg_fft3d_view *view, const hg_grid *grid, const int n[3]) {
    int64_t offset = 0;
    for (int i = 0; i < 3; i++) {
        const int64_t k = wrap(n[2 - i], grid->global[2 - i]) - view->box.origin[i];
        if (k < 0 || k >= view->box.extents[i])
            return -1;
        offset += k * view->strides[i];
    }
    return offset;
}

static int64_t picked_count(const hg_projector *p) {
    return (int64_t)p->channels * p->geometry->grid.local[3] * p->owned;
}

static hg_status find_own_momenta(hg_projector *p, int max_momentum2) {
    const hg_fft3d_view view = hg_fft3d_spectrum_view(p->fft.plan);
    int64_t *offsets = NULL;
    HG_TRY(HG_ALLOCATE(&p->pool, HG_HOST, p->momenta, p->count));
    HG_TRY(HG_ALLOCATE(&p->pool, HG_HOST, p->owned_index, p->count));
    HG_TRY(HG_ALLOCATE(&p->pool, HG_HOST, offsets, p->count));
    hg_list_momenta(max_momentum2, p->momenta);
    for (int i = 0; i < p->count; i++) {
        offsets[p->owned] = spectrum_offset(&view, &p->geometry->grid, p->momenta[i]);
        if (offsets[p->owned] >= 0)
            p->owned_index[p->owned++] = i;
    }
    HG_TRY(hg_pool_upload(&p->pool, offsets, sizeof *offsets * (size_t)p->owned, &p->offsets));
    HG_TRY(HG_ALLOCATE(&p->pool, HG_DEVICE, p->picked, picked_count(p)));
    HG_TRY(HG_ALLOCATE(&p->pool, HG_HOST, p->host_picked, picked_count(p)));
    return hg_pool_allocate(&p->pool, HG_DEVICE, hg_fft3d_buffer_bytes(p->fft.plan), 1,
                            &p->densities);
}

hg_status hg_projector_create(const hg_geometry *geometry, int channels, int max_momentum2,
                              hg_projector *projector) {
    *projector = (hg_projector){.geometry = geometry,
                                .pool = {.context = geometry->context},
                                .channels = channels,
                                .count = hg_count_momenta(max_momentum2)};
    HG_TRY(hg_slice_fft_create(geometry->comm, &geometry->grid, channels, HG_FFT_FORWARD,
                               &projector->fft));
    return hg_agree(geometry->comm, find_own_momenta(projector, max_momentum2));
}

void hg_projector_destroy(hg_projector *projector) {
    hg_slice_fft_destroy(&projector->fft);
    hg_pool_release(&projector->pool);
}

static hg_status transform_and_pick(hg_projector *p) {
    hg_context *context = p->pool.context;
    const hg_pick_args args = {p->picked, p->densities, p->offsets,
                               hg_fft3d_spectrum_view(p->fft.plan).batch_stride, p->owned};
    HG_TIMED(context, "fft", hg_fft3d_forward(p->fft.plan, p->densities, p->densities));
    HG_TRY(HG_LAUNCH_AT(64, hg_pick_momenta, context, &args, picked_count(p), 1));
    return hg_copy_and_wait(context, p->host_picked, p->picked,
                            sizeof *p->picked * (size_t)picked_count(p));
}

hg_status hg_project(hg_projector *p, const int origin[4], hg_complex *correlators) {
    const hg_grid *grid = &p->geometry->grid;
    const int slices = grid->local[3];
    const int64_t times = grid->global[3];
    const size_t values = (size_t)p->channels * (size_t)p->count * (size_t)times;
    if (hg_only_counts(p->pool.context))
        return HG_OK;
    HG_TRY(hg_agree(p->geometry->comm, transform_and_pick(p)));
    memset(correlators, 0, sizeof *correlators * values);
    for (int k = 0; k < p->owned; k++) {
        const int index = p->owned_index[k];
        double angle = 0;
        for (int axis = 0; axis < 3; axis++)
            angle += 2 * M_PI * p->momenta[index][axis] * origin[axis] / grid->global[axis];
        const hg_complex phase = hg_cmake(cos(angle), sin(angle));
        for (int64_t member = 0; member < (int64_t)p->channels * slices; member++) {
            const int t = wrap(grid->origin[3] + (int)(member % slices) - origin[3], (int)times);
            correlators[(member / slices * p->count + index) * times + t] =
                hg_cmul(phase, p->host_picked[member * p->owned + k]);
        }
    }
    return hg_sum(p->geometry->comm, (double *)correlators, 2 * values);
}
