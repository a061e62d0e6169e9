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
    hg_complex *gpu_links;
    size_t gpu_bytes;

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

/* In small pieces, so that the copies of the job in hand never wait for long. */
static hg_status upload(hg_gauge_ahead *ahead) {
    enum { PIECE_BYTES = 1 << 22 };
    if (!hg_gpu_make_current(ahead->gpu.device.index))
        return HG_SYSTEM;
    for (size_t done = 0; done < ahead->bytes && !ahead->is_cancelled; done += PIECE_BYTES)
        HG_TRY(hg_copy_and_wait(&ahead->gpu, (char *)ahead->gpu_links + done,
                                (char *)ahead->links + done,
                                HG_MIN(ahead->bytes - done, PIECE_BYTES)));
    ahead->brick.uploaded = ahead->gpu_links;
    return HG_OK;
}

static hg_status read_brick(hg_gauge_ahead *ahead) {
    const size_t bytes = hg_gauge_ahead_bytes(&ahead->brick.grid);
    if (ahead->bytes != bytes) {
        hg_pool_release(&ahead->pool);
        ahead->bytes = 0;
        /* In this context that is plain memory, and is not zeroed. */
        HG_TRY(hg_pool_allocate(&ahead->pool, HG_PINNED, bytes, 1, (void *)&ahead->links));
        ahead->bytes = bytes;
    }
    ahead->brick.whole = ahead->links;
    HG_TRY(hg_read_brick(&ahead->context, &ahead->brick));
    return ahead->gpu_bytes == bytes ? upload(ahead) : HG_OK;
}

static void *run_thread(void *argument) {
    hg_gauge_ahead *ahead = argument;
    omp_set_num_threads(ahead->threads);
    ahead->status = read_brick(ahead);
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

void hg_gauge_ahead_destroy(hg_gauge_ahead *ahead) {
    if (!ahead)
        return;
    end_thread(ahead, true);
    hg_pool_release(&ahead->pool);
    hg_pool_release(&ahead->gpu_pool);
    hg_context_destroy(&ahead->gpu);
    free(ahead);
}

/* On the caller's thread, since another's allocation could spoil the capture of a graph. After a
 * failure the links simply stay on the host. */
static void make_room_on_gpu(hg_gauge_ahead *ahead, const hg_device *gpu, size_t bytes) {
    if (ahead->gpu_bytes == bytes)
        return;
    hg_pool_release(&ahead->gpu_pool);
    ahead->gpu_bytes = 0;
    if (bytes > 0 &&
        (ahead->gpu.device.stream || hg_device_use_gpu(&ahead->gpu, gpu->index) == HG_OK) &&
        hg_pool_allocate(&ahead->gpu_pool, HG_DEVICE, bytes, 1, (void *)&ahead->gpu_links) == HG_OK)
        ahead->gpu_bytes = bytes;
}

void hg_gauge_ahead_start(hg_gauge_ahead *ahead, const hg_gauge_file *file, const hg_grid *grid,
                          hg_ahead_options options) {
    if (!ahead)
        return;
    end_thread(ahead, true);
    if (!hg_can_read_ahead(file) || memcmp(grid->global, file->size, sizeof file->size) != 0 ||
        !(options.is_needed_soon ? hg_stamp_file : hg_stamp_settled_file)(file->path,
                                                                          &ahead->identity))
        return;
    make_room_on_gpu(ahead, options.upload_to, options.upload_to ? hg_gauge_ahead_bytes(grid) : 0);
    snprintf(ahead->path, sizeof ahead->path, "%s", file->path);
    ahead->file = *file;
    ahead->file.path = ahead->path;
    ahead->brick = (hg_brick_reading){&ahead->file, *grid, .sink = {go_on_unless_cancelled, ahead}};
    ahead->threads = options.threads;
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
