/* Times every candidate shape with each number of teams per block, and prints a CSV table. */
#include "bench/batched/sweep.cuh"
#include "core/random.h"

#include <cstdio>
#include <cstdlib>

constexpr size_t MATRIX_BYTES = 256 << 20; /* several times any GPU's cache */
constexpr int REPEATS = 2;

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "GPU failure: %s\n", cudaGetErrorString(error));
    exit(HG_SYSTEM);
}

/* Random values, plus `diagonal` on the diagonal of matrices of order n. */
template <class Real> __global__ void fill(Real *values, int parts, int n, Real diagonal) {
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    hg_random stream = hg_random_stream(1, HG_RANDOM_TESTS, index, 0);
    double uniform[4];
    hg_random_uniform(&stream, uniform);
    const bool is_diagonal = index % parts == 0 && index / parts % (n * n) % (n + 1) == 0;
    values[index] = (Real)(uniform[0] - 0.5) + (is_diagonal ? diagonal : 0);
}

struct Workspace {
    void *matrices, *columns;
    int *pivots, *info;
    cudaEvent_t start, stop;
};

static void fill_operand(void *values, size_t bytes, const Candidate &shape, int diagonal) {
    constexpr int block = 256;
    const int parts = hg_scalar_is_complex(shape.scalar) ? 2 : 1;
    const auto blocks = (unsigned)(bytes / hg_scalar_bytes(shape.scalar) * parts / block);
    if (hg_scalar_is_double(shape.scalar))
        fill<<<blocks, block>>>((double *)values, parts, shape.order, (double)diagonal);
    else
        fill<<<blocks, block>>>((float *)values, parts, shape.order, (float)diagonal);
    check(cudaGetLastError());
}

/* Nanoseconds per matrix, or 0 if the shape does not fit this GPU. */
static double time_shape(const Workspace &work, const Candidate &shape, int teams) {
    const int n = shape.order;
    const auto count = (int64_t)(MATRIX_BYTES / hg_scalar_bytes(shape.scalar)) / (n * n);
    const bool solves = hg_batched_only_solves(shape.method);
    const hg_batched_job job = {
        shape.method, hg_square_batch(work.matrices, shape.scalar, n, count),
        hg_packed_batch(work.columns, shape.scalar, n, solves ? 1 : 0, count), work.pivots,
        work.info};
    float best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        if (solves)
            fill_operand(work.columns, MATRIX_BYTES / n, shape, 0);
        fill_operand(work.matrices, MATRIX_BYTES, shape,
                     solves || hg_batched_is_hermitian(shape.method) ? n : 0);
        check(cudaEventRecord(work.start));
        const cudaError_t error = shape.launch(job, teams, nullptr);
        if (error == cudaErrorLaunchOutOfResources)
            return 0;
        check(error);
        check(cudaEventRecord(work.stop));
        check(cudaEventSynchronize(work.stop));
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, work.start, work.stop));
        best = HG_MIN(best, milliseconds);
    }
    return 1e6 * best / (double)count;
}

int main() {
    Workspace work = {};
    check(cudaMalloc(&work.matrices, MATRIX_BYTES));
    check(cudaMalloc(&work.columns, MATRIX_BYTES));
    check(cudaMalloc(&work.pivots, MATRIX_BYTES));
    check(cudaMalloc(&work.info, MATRIX_BYTES));
    check(cudaMemset(work.pivots, 0, MATRIX_BYTES));
    check(cudaEventCreate(&work.start));
    check(cudaEventCreate(&work.stop));
    puts("method,scalar,order,p,q,registers,teams,nanoseconds");
    for (const Candidate *const *list = candidate_lists; *list; list++)
        for (const Candidate *shape = *list; shape->label; shape++)
            for (int teams = 1; teams <= shape->max_teams; teams *= 2)
                if (const double time = time_shape(work, *shape, teams); time > 0)
                    printf("%s,%d,%.4g\n", shape->label, teams, time);
    return fflush(stdout) == 0 ? HG_OK : HG_SYSTEM;
}
