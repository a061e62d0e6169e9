/* The libraries that the FFT is timed beside: forward, complex double, out of place. */
#ifndef HG_BENCH_FFT3D_PEERS_H
#define HG_BENCH_FFT3D_PEERS_H

#include "bench/fft3d/separable.h"

typedef struct {
    const hg_comm *comm;
    const char *name; /* NULL where this build has no peer for the device */
    void *input, *output;
    void *fftw;
    int cufft;
    bool has_cufft;
} hg_fft_peer;

/* All collective. On a GPU, rank 0 alone runs cuFFT's 3-D plan; on the CPU, all ranks run FFTW-MPI,
 * measured, with transposed output. */
hg_status hg_fft_peer_create(const hg_comm *comm, hg_pool *pool, const int64_t shape[3],
                             const hg_signal *signal, hg_fft_peer *peer);
hg_status hg_fft_peer_run(const hg_fft_peer *peer);
void hg_fft_peer_destroy(hg_fft_peer *peer);

#endif
