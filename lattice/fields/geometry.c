#include "lattice/fields/geometry.h"

#include "core/timers.h"
#include "lattice/kernels/geometry.h"

#include <string.h>

struct hg_cached_exchange {
    struct hg_cached_exchange *next;
    hg_exchange *exchange;
    int parity;
    size_t site_bytes;
};

/* The tables while they are on the host. */
typedef struct {
    int *lexical[2], *send_sites[2];
    int *readers[2]; /* the site whose neighbour each slot of that parity's halo holds */
} tables;

/* A GPU block works on about one tile, whose neighbours then share its L1 cache. Tiles are swept
 * along t within a column whose cross-section fits the L2 cache. */
static const int TILE[4] = {4, 4, 2, 2};
enum { COLUMN_SIDE = 16 };

hg_brick hg_brick_of(const hg_grid *grid) {
    hg_brick brick;
    memcpy(brick.global, grid->global, sizeof brick.global);
    memcpy(brick.local, grid->local, sizeof brick.local);
    memcpy(brick.origin, grid->origin, sizeof brick.origin);
    return brick;
}

int hg_count_parities(const int global[4]) {
    for (int axis = 0; axis < 4; axis++)
        if (global[axis] % 2 != 0 && global[axis] != 1)
            return 1;
    return hg_volume(global) == 1 ? 1 : 2;
}

static bool needs_halo(const hg_grid *grid, const int x[4]) {
    for (int axis = 0; axis < 4; axis++)
        if (grid->ranks[axis] > 1 && (x[axis] == 0 || x[axis] == grid->local[axis] - 1))
            return true;
    return false;
}

static void number_tile(hg_geometry *g, tables *t, const int corner[4], bool boundary) {
    int rows[4] = {1};
    for (int axis = 1; axis < 4; axis++)
        rows[axis] = HG_MIN(TILE[axis], g->grid.local[axis] - corner[axis]);
    const int end = HG_MIN(corner[0] + TILE[0], g->grid.local[0]);
    int offset[4] = {0};
    do {
        int x[4] = {corner[0], corner[1] + offset[1], corner[2] + offset[2], corner[3] + offset[3]};
        int parity = hg_site_parity(g, x);
        for (int lexical = (int)hg_lexical(x, g->grid.local); x[0] < end; x[0]++, lexical++) {
            if (!g->split_directions || needs_halo(&g->grid, x) == boundary) {
                g->index[lexical] = g->sites[parity];
                t->lexical[parity][g->sites[parity]++] = lexical;
            }
            parity = hg_opposite(g, parity);
        }
    } while (hg_next_site(offset, rows));
}

static void number_sites(hg_geometry *g, tables *t, bool boundary) {
    const int *local = g->grid.local;
    const int columns[4] = {1, HG_CEIL_DIV(local[1], COLUMN_SIDE),
                            HG_CEIL_DIV(local[2], COLUMN_SIDE), 1};
    int column[4] = {0};
    do {
        int tiles[4];
        for (int axis = 0; axis < 4; axis++) {
            const int rest = local[axis] - column[axis] * COLUMN_SIDE;
            const int side = columns[axis] > 1 ? HG_MIN(rest, COLUMN_SIDE) : rest;
            tiles[axis] = HG_CEIL_DIV(side, TILE[axis]);
        }
        int tile[4] = {0};
        do {
            int corner[4];
            for (int axis = 0; axis < 4; axis++)
                corner[axis] = column[axis] * COLUMN_SIDE + tile[axis] * TILE[axis];
            number_tile(g, t, corner, boundary);
        } while (hg_next_site(tile, tiles));
    } while (hg_next_site(column, columns));
}

/* Both sides walk a face in lexical order, so their slots match. */
static void list_halo(hg_geometry *g, tables *t, int parity) {
    hg_halo *halo = &g->halo[parity];
    const int reader = hg_opposite(g, parity);
    int sent = 0;
    int received = 0;
    for (int d = 0; d < HG_DIRECTIONS; d++) {
        const int axis = d / 2;
        const int last = g->grid.local[axis] - 1;
        int face[4];
        memcpy(face, g->grid.local, sizeof face);
        face[axis] = 1;
        int at[4] = {0};
        for (bool more = g->grid.ranks[axis] > 1; more; more = hg_next_site(at, face)) {
            int x[4] = {at[0], at[1], at[2], at[3]};
            x[axis] = d & 1 ? last : 0;
            if (hg_site_parity(g, x) == parity)
                t->send_sites[parity][sent++] = hg_site_index(g, x);
            x[axis] = last - x[axis];
            if (hg_site_parity(g, x) == reader)
                t->readers[parity][received++] = hg_site_index(g, x);
        }
        halo->send_first[d + 1] = sent;
        halo->receive_first[d + 1] = received;
    }
}

static void fill_tables(hg_geometry *g, tables *t) {
    number_sites(g, t, false);
    memcpy(g->interior, g->sites, sizeof g->interior);
    if (g->split_directions)
        number_sites(g, t, true);
    for (int p = 0; p < g->parities; p++)
        list_halo(g, t, p);
}

/* The sizes of the tables without their content, each to within one site. */
static void count_sites(hg_geometry *g) {
    const int64_t volume = hg_volume(g->grid.local);
    for (int p = 0; p < g->parities; p++) {
        hg_halo *halo = &g->halo[p];
        g->sites[p] = (int)HG_CEIL_DIV(volume, g->parities);
        for (int d = 0; d < HG_DIRECTIONS; d++) {
            const int64_t face = g->split_directions >> d & 1 ? volume / g->grid.local[d / 2] : 0;
            halo->send_first[d + 1] = halo->send_first[d] + (int)HG_CEIL_DIV(face, g->parities);
            halo->receive_first[d + 1] = halo->send_first[d + 1];
        }
    }
}

/* On the device, since this table is by far the largest. */
static hg_status link_neighbours(hg_geometry *g, hg_pool *scratch, const tables *t, int parity) {
    const int opposite = hg_opposite(g, parity);
    const int *first = g->halo[opposite].receive_first;
    HG_TRY(HG_ALLOCATE(&g->pool, HG_DEVICE, g->neighbours[parity],
                       (size_t)g->sites[parity] * HG_DIRECTIONS));
    const hg_link_sites_args sites = {g->neighbours[parity], g->lexical[parity], g->device_index,
                                      g->brick};
    HG_TRY(HG_LAUNCH_AT(64, hg_link_sites, g->context, &sites, g->sites[parity], 1));
    hg_link_halo_args halo = {g->neighbours[parity], .opposite_sites = g->sites[opposite]};
    memcpy(halo.first, first, sizeof halo.first);
    HG_TRY(hg_pool_upload(scratch, t->readers[opposite], sizeof(int) * (size_t)first[HG_DIRECTIONS],
                          (void *)&halo.readers));
    return HG_LAUNCH_AT(64, hg_link_halo, g->context, &halo, first[HG_DIRECTIONS], 1);
}

static hg_status build_tables(hg_geometry *g, hg_pool *scratch) {
    const int64_t volume = hg_volume(g->grid.local);
    const int64_t most = HG_CEIL_DIV(volume, g->parities);
    int64_t surface = 0;
    for (int axis = 0; axis < 4; axis++)
        surface += g->grid.ranks[axis] > 1 ? 2 * volume / g->grid.local[axis] : 0;
    tables t = {0};
    HG_TRY(HG_ALLOCATE(&g->pool, HG_HOST, g->index, volume));
    for (int p = 0; p < 2; p++) {
        HG_TRY(HG_ALLOCATE(scratch, HG_HOST, t.lexical[p], most));
        HG_TRY(HG_ALLOCATE(scratch, HG_HOST, t.readers[p], surface));
        HG_TRY(HG_ALLOCATE(scratch, HG_HOST, t.send_sites[p], surface));
    }

    if (hg_only_counts(g->context))
        count_sites(g);
    else
        fill_tables(g, &t);

    HG_TRY(hg_pool_upload(&g->pool, g->index, sizeof(int) * (size_t)volume, &g->device_index));
    for (int p = 0; p < g->parities; p++) {
        const size_t bytes = sizeof(int) * (size_t)g->sites[p];
        hg_halo *halo = &g->halo[p];
        HG_TRY(hg_pool_upload(&g->pool, t.lexical[p], bytes, &g->lexical[p]));
        HG_TRY(link_neighbours(g, scratch, &t, p));
        HG_TRY(hg_pool_upload(&g->pool, t.send_sites[p],
                              sizeof(int) * (size_t)halo->send_first[HG_DIRECTIONS],
                              &halo->send_sites));
    }
    return HG_OK;
}

hg_status hg_geometry_create(const hg_comm *comm, const hg_grid *grid, hg_geometry *geometry) {
    *geometry = (hg_geometry){.comm = comm,
                              .context = comm->context,
                              .pool = {.context = comm->context},
                              .grid = *grid,
                              .brick = hg_brick_of(grid),
                              .parities = hg_count_parities(grid->global)};
    for (int d = 0; d < HG_DIRECTIONS; d++)
        geometry->split_directions |= (unsigned)(grid->ranks[d / 2] > 1) << d;
    hg_pool scratch = {.context = comm->context};
    const hg_status status = build_tables(geometry, &scratch);
    hg_pool_release(&scratch);
    return hg_agree(comm, status);
}

void hg_geometry_destroy(hg_geometry *geometry) {
    for (struct hg_cached_exchange *entry = geometry->exchanges; entry; entry = entry->next)
        hg_exchange_destroy(entry->exchange);
    geometry->exchanges = NULL;
    hg_pool_release(&geometry->pool);
}

static hg_status create_exchange(hg_geometry *g, struct hg_cached_exchange *entry) {
    const hg_halo *halo = &g->halo[entry->parity];
    const size_t bytes = entry->site_bytes;
    hg_message messages[HG_DIRECTIONS];
    int count = 0;
    for (int d = 0; d < HG_DIRECTIONS; d++) {
        if (!(g->split_directions >> d & 1))
            continue;
        messages[count++] = (hg_message){
            .to = hg_grid_neighbour(&g->grid, d / 2, -hg_direction_step(d)),
            .from = hg_grid_neighbour(&g->grid, d / 2, hg_direction_step(d)),
            .send_bytes = bytes * (halo->send_first[d + 1] - halo->send_first[d]),
            .receive_offset = bytes * halo->receive_first[d],
            .receive_bytes = bytes * (halo->receive_first[d + 1] - halo->receive_first[d])};
    }
    HG_TRY(hg_exchange_create(g->comm, messages, count, &entry->exchange));
    g->exchanges = entry;
    return HG_OK;
}

hg_status hg_geometry_exchange(hg_geometry *geometry, int parity, size_t site_bytes,
                               hg_exchange **exchange) {
    struct hg_cached_exchange *entry = geometry->exchanges;
    while (entry && (entry->parity != parity || entry->site_bytes != site_bytes))
        entry = entry->next;
    if (!entry) {
        HG_TRY(hg_agree(geometry->comm, HG_ALLOCATE(&geometry->pool, HG_HOST, entry, 1)));
        *entry = (struct hg_cached_exchange){geometry->exchanges, NULL, parity, site_bytes};
        HG_TIMED(geometry->context, "/connect", create_exchange(geometry, entry));
    }
    *exchange = entry->exchange;
    return HG_OK;
}
