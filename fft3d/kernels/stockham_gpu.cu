#include "core/device/gpu_kernel.cuh"
#include "fft3d/kernels/stockham.h"

constexpr int MOST_THREADS = 128, MOST_SHARED_BYTES = 48 * 1024;

/* A row of the block takes a line. One beyond the last only joins the barriers. */
static __global__ void HG_LAUNCH_BOUNDS(MOST_THREADS, 6)
    transform_lines(const __grid_constant__ hg_line_pass pass, const char *from, char *to) {
    extern __shared__ number tiles[];
    const uint32_t line = blockIdx.x * blockDim.y + threadIdx.y;
    const line_share share = {tiles + threadIdx.y * (first_tile_length(&pass) + pass.length),
                              line < pass.lines ? (int)threadIdx.x : pass.length + 1,
                              (int)blockDim.x};
    transform_line(&pass, min(line, pass.lines - 1), from, to, share);
}

hg_status HG_KERNEL_NAME(hg_stockham, gpu, HG_BITS)(hg_context *context, const hg_line_pass *pass,
                                                    const void *from, void *to, hg_stream stream) {
    const int line_bytes = (first_tile_length(pass) + pass->length) * (int)sizeof(number);
    const int threads = HG_MIN(pass->length / hg_radix(pass->radices, 0), MOST_THREADS);
    const int lines = HG_MIN(MOST_THREADS / threads, MOST_SHARED_BYTES / line_bytes);
    transform_lines<<<HG_CEIL_DIV(pass->lines, lines), dim3(threads, lines), lines * line_bytes,
                      (cudaStream_t)stream>>>(*pass, (const char *)from, (char *)to);
    return hg_check_launch(context, "an FFT along lines");
}
