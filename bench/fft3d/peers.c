#include "bench/fft3d/peers.h"

#if HG_CUDA
#include <cufft.h>

static hg_status check_cufft(const hg_fft_peer *peer, cufftResult result) {
    return result == CUFFT_SUCCESS
               ? HG_OK
               : hg_fail(peer->comm->context, HG_SYSTEM, "cuFFT error %d", (int)result);
}

static hg_status create_cufft(hg_pool *pool, const int64_t n[3], const hg_signal *signal,
                              hg_fft_peer *peer) {
    peer->name = "cuFFT, one 3-D plan";
    if (peer->comm->rank > 0)
        return HG_OK;
    const size_t points = (size_t)(n[0] * n[1] * n[2]);
    HG_TRY(hg_pool_allocate(pool, HG_DEVICE, points, sizeof(hg_complex), (void *)&peer->input));
    HG_TRY(hg_pool_allocate(pool, HG_DEVICE, points, sizeof(hg_complex), (void *)&peer->output));
    const hg_fft3d_view whole = {{{0, 0, 0}, {n[0], n[1], n[2]}}, 0, {n[1] * n[2], n[2], 1}};
    HG_TRY(hg_signal_fill(signal, &whole, peer->input));
    HG_TRY(
        check_cufft(peer, cufftPlan3d(&peer->cufft, (int)n[0], (int)n[1], (int)n[2], CUFFT_Z2Z)));
    peer->has_cufft = true;
    return check_cufft(peer, cufftSetStream(peer->cufft, pool->context->device.stream));
}
#endif

#ifdef HG_HAS_FFTW_MPI
#include <fftw3-mpi.h>
#include <omp.h>

static hg_status create_fftw(hg_pool *pool, const int64_t n[3], const hg_signal *signal,
                             hg_fft_peer *peer) {
    const hg_comm *comm = peer->comm;
    if (omp_get_max_threads() > 1)
        return hg_fail(comm->context, HG_BAD_INPUT,
                       "FFTW-MPI runs one thread per rank here: set OMP_NUM_THREADS=1");
    peer->name = "FFTW-MPI, measured";
    fftw_mpi_init();
    ptrdiff_t planes = 0;
    ptrdiff_t first = 0;
    ptrdiff_t transposed[2];
    const size_t points = (size_t)fftw_mpi_local_size_3d_transposed(
        n[0], n[1], n[2], comm->mpi, &planes, &first, &transposed[0], &transposed[1]);
    char *both = NULL;
    HG_TRY(hg_agree(
        comm, hg_pool_allocate(pool, HG_DEVICE, 2 * points, sizeof(hg_complex), (void *)&both)));
    peer->input = both;
    peer->output = both + points * sizeof(hg_complex);
    peer->fftw = fftw_mpi_plan_dft_3d(n[0], n[1], n[2], peer->input, peer->output, comm->mpi,
                                      FFTW_FORWARD, FFTW_MEASURE | FFTW_MPI_TRANSPOSED_OUT);
    if (!peer->fftw)
        return hg_fail(comm->context, HG_SYSTEM, "FFTW-MPI cannot plan this transform");
    const hg_fft3d_view slab = {{{first, 0, 0}, {planes, n[1], n[2]}}, 0, {n[1] * n[2], n[2], 1}};
    return hg_signal_fill(signal, &slab, peer->input);
}
#endif

hg_status hg_fft_peer_create(const hg_comm *comm, hg_pool *pool, const int64_t shape[3],
                             const hg_signal *signal, hg_fft_peer *peer) {
    (void)pool, (void)shape, (void)signal;
    *peer = (hg_fft_peer){.comm = comm};
#if HG_CUDA
    if (comm->context->device.is_gpu)
        return hg_agree(comm, create_cufft(pool, shape, signal, peer));
#endif
#ifdef HG_HAS_FFTW_MPI
    return create_fftw(pool, shape, signal, peer);
#else
    return HG_OK;
#endif
}

hg_status hg_fft_peer_run(const hg_fft_peer *peer) {
    (void)peer;
#if HG_CUDA
    if (peer->has_cufft)
        return check_cufft(peer,
                           cufftExecZ2Z(peer->cufft, peer->input, peer->output, CUFFT_FORWARD));
#endif
#ifdef HG_HAS_FFTW_MPI
    if (peer->fftw)
        fftw_execute(peer->fftw);
#endif
    return HG_OK;
}

void hg_fft_peer_destroy(hg_fft_peer *peer) {
    (void)peer;
#if HG_CUDA
    if (peer->has_cufft && cufftDestroy(peer->cufft) != CUFFT_SUCCESS)
        hg_warn(peer->comm->context, "cufftDestroy failed");
#endif
#ifdef HG_HAS_FFTW_MPI
    if (peer->fftw)
        fftw_destroy_plan(peer->fftw);
#endif
}
