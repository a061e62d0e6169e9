/* hg_contract_mesons on a GPU. Channels whose gamma matrices differ only in their phases are sums
 * of the same 16 products, one for each pair of spins. Sixteen threads of a site make those once
 * for each such family, and the channels then add them up. */
#include "lattice/kernels/meson_site.h"

#include <string.h>

enum { SPIN_PAIRS = 16, BLOCK_SITES = 8, BLOCK_THREADS = BLOCK_SITES * SPIN_PAIRS };

struct meson_families {
    int count;
    int first_channel[HG_MESON_CHANNELS]; /* of each family */
    int of_channel[HG_MESON_CHANNELS];
};

static meson_families find_families(const hg_meson_args *a) {
    meson_families found = {};
    for (int channel = 0; channel < HG_MESON_CHANNELS; channel++) {
        int family = 0;
        const auto is_like = [&](int other) {
            const size_t bytes = sizeof a->left[0].column;
            return memcmp(a->left[channel].column, a->left[other].column, bytes) == 0 &&
                   memcmp(a->right[channel].column, a->right[other].column, bytes) == 0;
        };
        while (family < found.count && !is_like(found.first_channel[family]))
            family++;
        if (family == found.count)
            found.first_channel[found.count++] = channel;
        found.of_channel[channel] = family;
    }
    return found;
}

static __global__ void HG_LAUNCH_BOUNDS(BLOCK_THREADS, 6)
    contract_families(const __grid_constant__ hg_meson_args a,
                      const __grid_constant__ meson_families families, int64_t sites) {
    hg_follow_previous_kernel();
    extern __shared__ packet<hg_complex, 1> products[]; /* [family][spins][site], padded */
    constexpr int pitch = BLOCK_SITES + 1;
    const int thread = (int)threadIdx.x;
    const int64_t first_site = (int64_t)blockIdx.x * BLOCK_SITES;
    const int64_t own_site = HG_MIN(first_site + thread / SPIN_PAIRS, sites - 1);
    for (int family = 0; family < families.count; family++)
        products[(family * SPIN_PAIRS + thread % SPIN_PAIRS) * pitch + thread / SPIN_PAIRS] = {
            {sum_over_colours(&a, own_site, families.first_channel[family], thread % SPIN_PAIRS)}};
    __syncthreads();

    const int64_t site = first_site + thread % BLOCK_SITES;
    for (int channel = thread / BLOCK_SITES; channel < HG_MESON_CHANNELS && site < sites;
         channel += SPIN_PAIRS) {
        const int first = families.of_channel[channel] * SPIN_PAIRS * pitch + thread % BLOCK_SITES;
        hg_complex trace = hg_cmake(0, 0);
        HG_UNROLL
        for (int spins = 0; spins < SPIN_PAIRS; spins++)
            trace = hg_cadd(
                trace, turn_product(&a, channel, spins, products[first + spins * pitch].at[0]));
        store_density(&a, site, channel, trace);
    }
}

HG_LAUNCHER(hg_contract_mesons_gpu_64, hg_meson_args) {
    (void)width;
    if (items == 0)
        return HG_OK;
    const meson_families families = find_families(args);
    const size_t bytes = sizeof(hg_complex) * families.count * SPIN_PAIRS * (BLOCK_SITES + 1);
    return hg_launch_chained(context, "meson contractions", contract_families,
                             {dim3(HG_CEIL_DIV(items, BLOCK_SITES)), dim3(BLOCK_THREADS), bytes},
                             *args, families, items);
}
