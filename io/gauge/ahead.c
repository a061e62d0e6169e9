#include "io/gauge/ahead.h"

#include "core/device/device.h"
#include "io/file_digest.h"
#include "io/gauge/formats.h"

#include <omp.h>
#include <stdlib.h>

/* While the thread runs, all but `is_cancelled` and `thread` is its own, or is only read. */
struct hg_gauge_ahead {
    hg_context context; /* has no GPU and no log */
    hg_pool pool;
    hg_complex *links;
    size_t bytes;

    hg_context gpu; /* with a stream of its own, once a GPU was given */
    hg_pool gpu_pool;
    hg_complex *gpu_links, *pinned_piece;
    size_t gpu_bytes, piece_bytes;

    char path[PATH_MAX];
    hg_file_identity identity;
    hg_gauge_file file;
    hg_brick_reading brick;
    int threads;
    hg_status status;

    bool has_thread;
    pthread_t thread;
    atomic_bool is_cancelled;
};

bool hg_can_read_ahead(const hg_gauge_file *file) {
    return file->format != HG_GAUGE_HDF5 && file->format < HG_GAUGE_NPY;
}

size_t hg_gauge_ahead_bytes(const hg_grid *grid) {
    return (size_t)hg_volume(grid->local) * HG_COMPLEX_PER_SITE * sizeof(hg_complex);
}

hg_gauge_ahead *hg_gauge_ahead_create(void) {
    hg_gauge_ahead *ahead = calloc(1, sizeof *ahead);
    if (ahead) {
        hg_context_init(&ahead->context, NULL);
        hg_context_init(&ahead->gpu, NULL);
        ahead->pool.context = &ahead->context;
        ahead->gpu_pool.context = &ahead->gpu;
    }
    return ahead;
}

static hg_status go_on_unless_cancelled(void *owner, int64_t first, int64_t sites,
                                        hg_complex *links) {
    (void)first;
    (void)sites;
    (void)links;
    return ((hg_gauge_ahead *)owner)->is_cancelled ? HG_STOPPED : HG_OK;
}

static hg_status read_to_host(hg_gauge_ahead *ahead) {
    const size_t bytes = hg_gauge_ahead_bytes(&ahead->brick.grid);
    if (ahead->bytes != bytes) {
        hg_pool_release(&ahead->pool);
        ahead->bytes = 0;
        /* In this context that is plain memory, and is not zeroed. */
        HG_TRY(hg_pool_allocate(&ahead->pool, HG_PINNED, bytes, 1, (void *)&ahead->links));
        ahead->bytes = bytes;
    }
    ahead->brick.whole = ahead->links;
    ahead->brick.sink = (hg_link_mover){go_on_unless_cancelled, ahead};
    return hg_read_brick(&ahead->context, &ahead->brick);
}

static hg_status upload_piece(void *owner, int64_t first, int64_t sites, hg_complex *links) {
    hg_gauge_ahead *ahead = owner;
    if (ahead->is_cancelled)
        return HG_STOPPED;
    return hg_copy_and_wait(&ahead->gpu, ahead->gpu_links + first * HG_COMPLEX_PER_SITE, links,
                            (size_t)sites * HG_COMPLEX_PER_SITE * sizeof *links);
}

static hg_status read_to_gpu(hg_gauge_ahead *ahead) {
    if (!hg_gpu_make_current(ahead->gpu.device.index))
        return HG_SYSTEM;
    ahead->brick.piece = ahead->pinned_piece;
    ahead->brick.sink = (hg_link_mover){upload_piece, ahead};
    HG_TRY(hg_read_brick(&ahead->context, &ahead->brick));
    ahead->brick.whole = ahead->gpu_links;
    return HG_OK;
}

static void *run_thread(void *argument) {
    hg_gauge_ahead *ahead = argument;
    omp_set_num_threads(ahead->threads);
    ahead->status = ahead->gpu_bytes ? read_to_gpu(ahead) : read_to_host(ahead);
    return NULL;
}

/* Returns whether a brick was read. */
static bool end_thread(hg_gauge_ahead *ahead, bool cancels) {
    if (!ahead->has_thread)
        return false;
    ahead->is_cancelled = cancels;
    ahead->has_thread = false;
    return pthread_join(ahead->thread, NULL) == 0 && !cancels && ahead->status == HG_OK;
}

static void free_gpu_room(hg_gauge_ahead *ahead) {
    hg_pool_release(&ahead->gpu_pool);
    ahead->gpu_bytes = 0;
}

void hg_gauge_ahead_destroy(hg_gauge_ahead *ahead) {
    if (!ahead)
        return;
    end_thread(ahead, true);
    hg_pool_release(&ahead->pool);
    free_gpu_room(ahead);
    hg_context_destroy(&ahead->gpu);
    free(ahead);
}

/* On the caller's thread, since another's allocation could spoil the capture of a graph. */
static hg_status make_room_on_gpu(hg_gauge_ahead *ahead, const hg_device *gpu,
                                  const hg_gauge_file *file, const hg_grid *grid) {
    const size_t bytes = hg_gauge_ahead_bytes(grid);
    const size_t piece_bytes =
        (size_t)hg_largest_piece_sites(file, grid) * HG_COMPLEX_PER_SITE * sizeof(hg_complex);
    if (ahead->gpu_bytes == bytes && ahead->piece_bytes == piece_bytes)
        return HG_OK;
    free_gpu_room(ahead);
    hg_pool *pool = &ahead->gpu_pool;
    if (!ahead->gpu.device.stream)
        HG_TRY(hg_device_use_gpu(&ahead->gpu, gpu->index));
    HG_TRY(hg_pool_allocate(pool, HG_PINNED, piece_bytes, 1, (void *)&ahead->pinned_piece));
    HG_TRY(hg_pool_allocate(pool, HG_DEVICE, bytes, 1, (void *)&ahead->gpu_links));
    ahead->gpu_bytes = bytes;
    ahead->piece_bytes = piece_bytes;
    return HG_OK;
}

void hg_gauge_ahead_start(hg_gauge_ahead *ahead, const hg_gauge_file *file, const hg_grid *grid,
                          int threads, const hg_device *gpu) {
    if (!ahead)
        return;
    end_thread(ahead, true);
    if (!hg_can_read_ahead(file) || memcmp(grid->global, file->size, sizeof file->size) != 0 ||
        !hg_stamp_settled_file(file->path, &ahead->identity))
        return;
    if (!gpu)
        free_gpu_room(ahead);
    else if (make_room_on_gpu(ahead, gpu, file, grid) != HG_OK)
        return;
    snprintf(ahead->path, sizeof ahead->path, "%s", file->path);
    ahead->file = *file;
    ahead->file.path = ahead->path;
    ahead->brick = (hg_brick_reading){.file = &ahead->file, .grid = *grid};
    ahead->threads = threads;
    ahead->is_cancelled = false;
    ahead->has_thread = pthread_create(&ahead->thread, NULL, run_thread, ahead) == 0;
}

static bool are_read_alike(const hg_gauge_file *a, const hg_gauge_file *b) {
    return a->format == b->format && a->offset == b->offset && a->real_bytes == b->real_bytes &&
           a->rows == b->rows && a->big_endian == b->big_endian &&
           a->checksum_kind == b->checksum_kind;
}

static bool is_unchanged(const hg_gauge_ahead *ahead) {
    hg_file_identity present;
    return hg_stamp_file(ahead->path, &present) &&
           strcmp(present.stamp, ahead->identity.stamp) == 0;
}

const hg_brick_reading *hg_finish_gauge_ahead(hg_gauge_ahead *ahead, const hg_gauge_file *file,
                                              const hg_grid *grid) {
    if (!ahead)
        return NULL;
    const bool is_wanted = strcmp(ahead->path, file->path) == 0 &&
                           are_read_alike(&ahead->file, file) &&
                           memcmp(&ahead->brick.grid, grid, sizeof *grid) == 0;
    return end_thread(ahead, !is_wanted) && is_unchanged(ahead) ? &ahead->brick : NULL;
}
