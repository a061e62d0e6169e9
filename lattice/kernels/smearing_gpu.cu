/* Smearing of any sites of a propagator. A site's six hops are made once, in shared memory. The L2
 * cache sets the pace; keeping the block's own sites in shared memory is slower. */
#include "lattice/kernels/smearing_site.h"
#include "lattice/kernels/smearing_threads_gpu.cuh"

enum { BLOCK_SITES = 16 };

struct site_hops {
    number matrices[HOPS][9];
    const stored *neighbours[HOPS];
};

HG_SITE void make_hop(const hg_smear_args *a, smeared_site s, int d, site_hops *hops) {
    int64_t neighbour = 0;
    const stored *from = (const stored *)find_smeared_neighbour(a, s, d, &neighbour);
    hops->neighbours[d] = from + neighbour * SITE_NUMBERS;
    const position p = position_of(&a->links, s.own->lexical[s.site]);
    store_hop(smearing_hop(a, p, d / 2, hg_direction_step(d)), hops->matrices[d]);
}

static __global__ void HG_LAUNCH_BOUNDS(BLOCK_SITES *SITE_THREADS, 3)
    smear_propagator(const __grid_constant__ hg_smear_args a, int64_t items) {
    hg_follow_previous_kernel();
    __shared__ site_hops hops[BLOCK_SITES];
    const int thread = (int)threadIdx.x;
    const auto find_site = [&](int place) {
        const int64_t item = (int64_t)blockIdx.x * BLOCK_SITES + place;
        return item < items ? find_smeared_site(&a, item) : smeared_site{};
    };
    if (thread < BLOCK_SITES * HOPS)
        if (const smeared_site s = find_site(thread % BLOCK_SITES); s.own)
            make_hop(&a, s, thread / BLOCK_SITES, &hops[thread % BLOCK_SITES]);
    __syncthreads();

    const smeared_site s = find_site(thread / SITE_THREADS);
    if (!s.own)
        return;
    const int lane = thread % SITE_THREADS;
    const int64_t first = s.site * SITE_NUMBERS + lane;
    cx sum[OWN_NUMBERS];
    HG_UNROLL
    for (int i = 0; i < OWN_NUMBERS; i++)
        sum[i] = cx_scale(1 - 6 * a.weight, load_plain(s.own->in, first + i * SITE_THREADS));
    HG_UNROLL
    for (int d = 0; d < HOPS; d++) {
        const site_hops *own = &hops[thread / SITE_THREADS];
        const stored *from = own->neighbours[d] + lane;
        hg_assume_global(from);
        add_hop(own->matrices[d], from, sum);
    }
    HG_UNROLL
    for (int i = 0; i < OWN_NUMBERS; i++)
        store_plain(s.own->out, first + i * SITE_THREADS, sum[i]);
}

HG_LAUNCHER(hg_smear_propagator_gpu_64, hg_smear_args) {
    (void)width;
    if (items == 0)
        return HG_OK;
    const hg_launch_shape shape = {dim3(HG_CEIL_DIV(items, BLOCK_SITES)),
                                   dim3(BLOCK_SITES * SITE_THREADS), 0};
    return hg_launch_chained(context, "smearing", smear_propagator, shape, *args, items);
}
