/* The candidates that sweep.py compiles, and sweep.cu times. */
#ifndef HG_BENCH_BATCHED_SWEEP_CUH
#define HG_BENCH_BATCHED_SWEEP_CUH

#include "batched/gpu/launch.cuh"

struct Candidate {
    const char *label; /* the first columns of its lines in the output */
    hg_batched_method method;
    hg_scalar scalar;
    int order, max_teams;
    cudaError_t (*launch)(const hg_batched_job &job, int teams, cudaStream_t stream);
};

template <template <class, class> class Method, class T, class S>
constexpr Candidate candidate(const char *label, hg_batched_method method, hg_scalar scalar) {
    return {label, method, scalar, S::N, S::MAX_BLOCK / S::TEAM, batched::launch<Method, T, S>};
}

/* Lists that each end with a null label; the last list is null. */
extern const Candidate *const candidate_lists[];

#endif
