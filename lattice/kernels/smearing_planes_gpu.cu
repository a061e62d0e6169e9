/* Smearing of a whole propagator where no spatial axis is split. A block follows a square of sites
 * along z, one plane at a time, and so reads each site twice where smearing_gpu.cu reads it four
 * times. One warp fetches the next plane into shared memory and three make its hops, while the
 * others work on this one. Those add a site to the sums of the planes before and after it, in their
 * registers. */
#include "core/device/gpu_bulk.cuh"
#include "lattice/kernels/smearing_threads_gpu.cuh"

enum { SIDE = HG_SMEARED_SIDE, SITES = SIDE * SIDE, HELD_SITES = SITES + 4 * SIDE };
enum { WORKERS = SITES * SITE_THREADS, HOP_MAKERS = SITES * HOPS, FETCHERS = HELD_SITES };
enum { THREADS = WORKERS + HOP_MAKERS + FETCHERS };
enum { TO_EARLIER_PLANE = 4, TO_LATER_PLANE = 5 };

/* The square's sites come first, and then those beyond its edge in each direction. */
struct plane {
    number sites[HELD_SITES][SITE_NUMBERS];
    number hops[SITES][HOPS][9];
    stored *earlier_results[SITES]; /* NULL where there is none to store */
};

/* The block's site `held`, which may lie outside the brick. */
HG_SITE position place_of(int held, int z) {
    const int d = (held - SITES) / SIDE;
    const int edge = d % 2 ? -1 : SIDE;
    const int x = held < SITES || d >= 2 ? held % SIDE : edge;
    const int y = held < SITES ? held / SIDE : d >= 2 ? edge : held % SIDE;
    return {{SIDE * (int)blockIdx.x + x, SIDE * (int)blockIdx.y + y, z, (int)blockIdx.z}};
}

HG_SITE int held_neighbour(int site, int d) {
    const int along = d < 2 ? site % SIDE : site / SIDE;
    const int across = d < 2 ? site / SIDE : site % SIDE;
    return along == (d % 2 ? 0 : SIDE - 1) ? SITES + SIDE * d + across
                                           : site + hg_direction_step(d) * (d < 2 ? 1 : SIDE);
}

HG_SITE position wrapped(const hg_brick *brick, position p) {
    HG_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int extent = brick->local[axis];
        p.x[axis] += p.x[axis] < 0 ? extent : p.x[axis] >= extent ? -extent : 0;
    }
    return p;
}

/* A square's 16 copies of one number are neighbours. In the gauge field they would lie in eight
 * places, and the L2 cache is short of requests, not of bytes. */
HG_SITE hg_complex *square_link(const hg_smear_planes_args *a, position p, int axis) {
    const int *local = a->step.links.brick.local;
    const int64_t square =
        p.x[0] / SIDE +
        HG_CEIL_DIV(local[0], SIDE) *
            (p.x[1] / SIDE + HG_CEIL_DIV(local[1], SIDE) * (p.x[2] + (int64_t)local[2] * p.x[3]));
    return a->square_links + (3 * square + axis) * HG_LINK_NUMBERS * SITES + p.x[1] % SIDE * SIDE +
           p.x[0] % SIDE;
}

static __global__ void copy_links(const __grid_constant__ hg_smear_planes_args a, int64_t sites) {
    const int64_t site = (int64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (site >= sites)
        return;
    const position p = position_of(&a.step.links, site);
    const hg_su3 u = load_link(&a.step.links, p, (int)threadIdx.y);
    HG_UNROLL
    for (int i = 0; i < HG_LINK_NUMBERS; i++)
        square_link(&a, p, (int)threadIdx.y)[i * SITES] = u.at[i / 3][i % 3];
}

struct site_address {
    int parity, index;
};

HG_SITE site_address address_of(const hg_smear_planes_args *a, int held, int z) {
    const hg_brick *brick = &a->step.links.brick;
    const position p = wrapped(brick, place_of(held, z));
    return {hg_parity(brick, p.x), a->index[hg_lexical(p.x, brick->local)]};
}

/* One hop of a site in the square. Those along z lead from plane z into a neighbouring plane. Its
 * link is loaded a plane ahead, and not looked at until it is needed. */
struct hop_maker {
    int site, d;
    hg_su3 link;

    HG_DEVICE_INLINE position target(const hg_smear_args *a, int z) const {
        return wrapped(&a->links.brick, place_of(site, d < 4 ? z : z - hg_direction_step(d)));
    }
    HG_DEVICE_INLINE void load(const hg_smear_planes_args *a, int z) {
        const position start = moved(target(&a->step, z), d / 2, -(d % 2));
        const hg_complex *numbers = square_link(a, wrapped(&a->step.links.brick, start), d / 2);
        HG_UNROLL
        for (int i = 0; i < HG_LINK_NUMBERS; i++)
            link.at[i / 3][i % 3] = load_number(&numbers[i * SITES]);
    }
    HG_DEVICE_INLINE void store(const hg_smear_args *a, int z, plane *to) {
        const position p = target(a, z);
        const int step = hg_direction_step(d);
        const hg_complex factor = d < 2   ? hop_factor(a, p, 0, step)
                                  : d < 4 ? hop_factor(a, p, 1, step)
                                          : hop_factor(a, p, 2, step);
        hg_su3_complete(&link);
        store_hop(hg_su3_scale(factor, step > 0 ? link : hg_su3_dagger(link)), to->hops[site][d]);
    }
};

HG_SITE int64_t start_of(site_address site) {
    return (int64_t)site.index * SITE_NUMBERS;
}

/* The planes run from -1 to the extent, and those two only give to their neighbours. */
HG_SITE void make_hops(const hg_smear_planes_args *a, plane *planes) {
    const int thread = (int)threadIdx.x - WORKERS;
    hop_maker hop = {thread % SITES, thread / SITES, {}};
    hop.load(a, -1);
    for (int z = -1; z <= a->step.links.brick.local[2]; z++) {
        hop.store(&a->step, z, &planes[z & 1]);
        hop.load(a, z + 1);
        hg_block_rendezvous();
    }
}

/* By one warp, in which lane i finds held site i. */
HG_SITE void fetch_planes(const hg_smear_planes_args *a, plane *planes, hg_bulk_copies *copies) {
    const int *local = a->step.links.brick.local;
    const hg_smear_part *parts = a->step.parts;
    const int held = (int)threadIdx.x % HELD_SITES;
    const position corner = place_of(held, 0);
    const bool exists = corner.x[0] < local[0] && corner.x[1] < local[1];
    site_address earlier = {};
    site_address present = address_of(a, held, -1);
    site_address later = address_of(a, held, 0);
    copies->prepare();
    for (int z = -1; z <= local[2]; z++) {
        plane *to = &planes[z & 1];
        const number *own = (const number *)parts[present.parity].in + start_of(present);
        const bool is_needed = held < SITES || (z >= 0 && z < local[2]);
        copies->start(to->sites[held], own, is_needed ? (int)sizeof to->sites[held] : 0);
        if (held < SITES)
            to->earlier_results[held] =
                exists && z > 0 ? (stored *)parts[earlier.parity].out + start_of(earlier) : nullptr;
        earlier = present;
        present = later;
        later = address_of(a, held, z + 2);
        copies->finish(z + 1);
        hg_block_rendezvous();
    }
}

HG_SITE void sum_planes(const hg_smear_args *a, const plane *planes) {
    const int site = (int)threadIdx.x / SITE_THREADS;
    const int lane = (int)threadIdx.x % SITE_THREADS;
    const int extent = a->links.brick.local[2];
    cx earlier[OWN_NUMBERS] = {};
    cx later[OWN_NUMBERS] = {};
    for (int z = -1; z <= extent; z++) {
        hg_block_rendezvous();
        const plane *from = &planes[z & 1];
        const number *own = from->sites[site] + lane;
        add_hop(from->hops[site][TO_EARLIER_PLANE], own, earlier);
        stored *result = from->earlier_results[site];
        if (result)
            hg_assume_global(result);
        HG_UNROLL
        for (int i = 0; i < OWN_NUMBERS; i++) {
            const cx v = load_plain(own, i * SITE_THREADS);
            if (result)
                store_plain(result, lane + i * SITE_THREADS, earlier[i]);
            earlier[i] = cx_axpy(1 - 6 * a->weight, v, later[i]);
            later[i] = cx_zero();
        }
        add_hop(from->hops[site][TO_LATER_PLANE], own, later);
        HG_UNROLL
        for (int d = 0; d < 4; d++)
            if (z >= 0 && z < extent)
                add_hop(from->hops[site][d], from->sites[held_neighbour(site, d)] + lane, earlier);
    }
}

static __global__ void HG_LAUNCH_BOUNDS(THREADS, 1)
    smear_planes(const __grid_constant__ hg_smear_planes_args a) {
    extern __shared__ plane planes[];
    if (threadIdx.x < WORKERS)
        sum_planes(&a.step, planes);
    else if (threadIdx.x < WORKERS + HOP_MAKERS)
        make_hops(&a, planes);
    else
        fetch_planes(&a, planes, (hg_bulk_copies *)&planes[2]);
}

constexpr int SHARED_BYTES = 2 * sizeof(plane) + sizeof(hg_bulk_copies);

hg_status hg_prepare_smearing_planes(hg_context *context, const hg_smear_planes_args *args,
                                     bool *suits) {
    constexpr int MOST_BLOCKS = 65535, COPIED_SITES = 64;
    const int *local = args->step.links.brick.local;
    int most_bytes = 0;
    const cudaError_t error = hg_allow_all_shared_memory((const void *)smear_planes, &most_bytes);
    if (error != cudaSuccess)
        return hg_fail(context, HG_SYSTEM, "GPU failure in preparing the smearing: %s",
                       cudaGetErrorString(error));
    *suits = hg_has_bulk_copies((const void *)smear_planes) && SHARED_BYTES <= most_bytes &&
             HG_MAX(local[1], local[3]) <= MOST_BLOCKS;
    if (!*suits)
        return HG_OK;
    const int64_t sites = (int64_t)local[0] * local[1] * local[2] * local[3];
    copy_links<<<(unsigned)HG_CEIL_DIV(sites, COPIED_SITES), dim3(COPIED_SITES, 3), 0,
                 hg_launch_stream(context)>>>(*args, sites);
    return hg_check_launch(context, "copying links for the smearing");
}

hg_status hg_smear_planes(hg_context *context, const hg_smear_planes_args *args) {
    const int *local = args->step.links.brick.local;
    const dim3 grid(HG_CEIL_DIV(local[0], SIDE), HG_CEIL_DIV(local[1], SIDE), local[3]);
    smear_planes<<<grid, THREADS, SHARED_BYTES, hg_launch_stream(context)>>>(*args);
    return hg_check_launch(context, "smearing");
}
