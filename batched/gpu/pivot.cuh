/* The search for a pivot among rows that are spread over lanes and registers. One reduction finds
 * it: a row's key is the top of its magnitude, followed by a byte that names the row. */
#ifndef HG_BATCHED_GPU_PIVOT_CUH
#define HG_BATCHED_GPU_PIVOT_CUH

#include "batched/gpu/team.cuh"

namespace batched {

constexpr unsigned NAME_BITS = 0xff;
constexpr unsigned CANDIDATE_BIT = 0x80000000U;

template <class T> struct Pivot {
    Divisor<T> divisor;
    int position;
    int lane; /* modulo P */
};

template <int Width, int Rows> HG_SITE unsigned largest_key(const unsigned (&keys)[Rows]) {
    unsigned largest = keys[0];
    HG_UNROLL
    for (int r = 1; r < Rows; r++)
        largest = max(largest, keys[r]);
    return hg_warp_largest<Width>(largest);
}

/* Zeroes all keys but that of the largest element, or of the earliest of equals. */
template <int Width, class T, int Rows>
HG_SITE void break_ties(unsigned (&keys)[Rows], const T (&column)[Rows],
                        const int (&positions)[Rows]) {
    HG_ROLLED
    for (int round = 0; round < 3; round++) {
        unsigned ranks[Rows];
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            const unsigned high = high_bits(column[r]);
            const unsigned low = low_bits(column[r]);
            const unsigned earliness = ~(unsigned)positions[r];
            const unsigned rest = round == 1 ? low : earliness;
            const unsigned rank = round == 0 ? high : rest;
            ranks[r] = keys[r] == 0 ? 0 : rank;
        }
        const unsigned best = largest_key<Width>(ranks);
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            keys[r] = ranks[r] == best ? keys[r] : 0;
    }
}

/* In any lane of the warp. */
template <int Rows> HG_SITE bool has_rival(const unsigned (&keys)[Rows], unsigned winner) {
    bool found = false;
    HG_UNROLL
    for (int r = 0; r < Rows; r++)
        found |= keys[r] >= (winner & ~NAME_BITS) && keys[r] != winner;
    return hg_warp_any(found);
}

template <class T> struct Contender {
    unsigned key;
    T value;
    int position;
};

template <class T, int Rows>
HG_SITE Contender<T> best_of_lane(const unsigned (&keys)[Rows], const T (&column)[Rows],
                                  const int (&positions)[Rows]) {
    Contender<T> best = {keys[0], column[0], positions[0]};
    HG_UNROLL
    for (int r = 1; r < Rows; r++) {
        const T value = column[r];
        const int position = positions[r];
        best.value = keys[r] > best.key ? value : best.value;
        best.position = keys[r] > best.key ? position : best.position;
        best.key = max(best.key, keys[r]);
    }
    return best;
}

/* The largest element among each `Width` lanes whose position is `first` or more; there must be
 * one. The whole warp calls this, and the result is valid in the P lanes that hold the pivot.
 *
 * If `Exact`, the choice is LAPACK's. Otherwise it may be smaller by 1 part in 4,096, and each
 * position must be a different byte that equals its lane modulo P. */
template <int Width, int P, bool Exact, class T, int Rows>
HG_SITE Pivot<T> find_pivot(const T (&column)[Rows], const int (&positions)[Rows], int first) {
    static_assert(Rows * P <= NAME_BITS + 1);
    unsigned keys[Rows];
    HG_UNROLL
    for (int r = 0; r < Rows; r++) {
        const unsigned name = Exact ? r * P + threadIdx.x % P : (unsigned)positions[r];
        keys[r] =
            positions[r] >= first ? (high_bits(column[r]) & ~NAME_BITS) | CANDIDATE_BIT | name : 0;
    }
    /* Few lanes have many matrices to hide the latency, and gain more from short code. */
    if constexpr (Exact && Width < HG_WARP) {
        unsigned winner = largest_key<Width>(keys);
        if (__builtin_expect(has_rival(keys, winner), false)) {
            break_ties<Width>(keys, column, positions);
            winner = largest_key<Width>(keys);
        }
        const Contender<T> own = best_of_lane(keys, column, positions);
        return {Divisor<T>::of(from_lane<P>(own.value, (int)winner)),
                from_lane<P>(own.position, (int)winner), (int)winner};
    } else {
        HG_ROLLED
        while (true) {
            const Contender<T> own = best_of_lane(keys, column, positions);
            /* Each lane prepares for its own element to win, which hides the division's latency. */
            const Divisor<T> divisor = Divisor<T>::of(own.value);
            const unsigned winner = hg_warp_largest<Width>(own.key);
            const Pivot<T> pivot = {{normalizer<RealOf<T>>(winner),
                                     from_lane<P>(divisor.scaled_reciprocal, (int)winner)},
                                    Exact ? from_lane<P>(own.position, (int)winner)
                                          : (int)(winner & NAME_BITS),
                                    (int)winner};
            if (!Exact || __builtin_expect(!has_rival(keys, winner), true))
                return pivot;
            break_ties<Width>(keys, column, positions);
        }
    }
}

} // namespace batched

#endif
