/* LU of a panel in the registers of one warp, with `Rows` rows in each lane. It gives what
 * elimination.cuh gives, with half the instructions and no branch, since it hopes that no pivot has
 * a close rival and none is near underflow or overflow. It finds out afterwards whether that held.
 */
#ifndef HG_BATCHED_GPU_QUICK_PANEL_CUH
#define HG_BATCHED_GPU_QUICK_PANEL_CUH

#include "batched/gpu/panels.cuh"
#include "batched/gpu/pivot.cuh"

namespace batched {

/* Hands a step's pivot row to all lanes. Steps take turns with two places, so that one barrier for
 * each is enough. */
template <class T> struct PivotRows {
    Pair<T> pairs[2][PAIRS];

    /* `above` gets the row whose key is `winner`, from column `first` on. */
    template <int Rows>
    HG_DEVICE_INLINE void share(const T (&a)[Rows][PANEL], const unsigned (&keys)[Rows],
                                unsigned winner, int step, int first, T (&above)[PANEL]) {
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            if (keys[r] != winner)
                continue;
            HG_UNROLL
            for (int i = first / 2; i < PAIRS; i++)
                pairs[step % 2][i] = {a[r][2 * i], a[r][2 * i + 1]};
            /* Merged branches would index `a` at run time, which moves it out of registers. */
            hg_keep_branch(r);
        }
        hg_warp_synchronize();
        HG_UNROLL
        for (int i = first / 2; i < PAIRS; i++) {
            const Pair<T> pair = pairs[step % 2][i];
            above[2 * i] = pair.first;
            above[2 * i + 1] = pair.second;
        }
    }
};

template <class T, int Rows> struct QuickPanel {
    T a[Rows][PANEL];

    /* For a panel of n rows. The caller fills `a`. */
    HG_DEVICE_INLINE explicit QuickPanel(int n) : n(n) {
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            const int row = r * HG_WARP + (int)(threadIdx.x % HG_WARP);
            tags[r] = row < n ? CANDIDATE_BIT | row : NAME_BITS;
        }
    }

    /* Returns whether the result is valid. `pivots` get the positions, plus `first`. */
    HG_DEVICE_INLINE bool factor(PivotRows<T> &shared, unsigned char *pivots, int first) {
        HG_UNROLL
        for (int k = 0; k < PANEL; k++) {
            if (Rows == 1 && k >= n)
                break;
            const unsigned position = step(k, shared) & NAME_BITS;
            if (threadIdx.x % HG_WARP == 0)
                pivots[k] = (unsigned char)(first + position);
        }
        return !hg_warp_any(closest_rival < NAME_BITS) && most_extreme <= 2 * SAFE_EXPONENTS;
    }

    /* Negative for a row beyond the panel. */
    HG_DEVICE_INLINE int position(int r) const {
        return tags[r] == NAME_BITS ? -1 : (int)(tags[r] & NAME_BITS);
    }

  private:
    /* In high bits: 1, and how far from it a pivot may be if its square is to be a normal number.
     */
    static constexpr bool IS_SINGLE = sizeof(RealOf<T>) == sizeof(float);
    static constexpr unsigned ONE = IS_SINGLE ? 127U << 23 : 1023U << 20;
    static constexpr unsigned SAFE_EXPONENTS = IS_SINGLE ? 60U << 23 : 500U << 20;

    const int n;
    unsigned tags[Rows]; /* a row's position, and CANDIDATE_BIT until it has held a pivot */
    unsigned closest_rival = ~0U, most_extreme = 0;

    /* Returns the pivot's key. */
    HG_DEVICE_INLINE unsigned step(int k, PivotRows<T> &shared) {
        unsigned keys[Rows];
        HG_UNROLL
        for (int r = 0; r < Rows; r++)
            keys[r] = (high_bits(a[r][k]) & ~NAME_BITS) | tags[r];
        const unsigned winner = largest_key<HG_WARP>(keys);
        most_extreme = max(most_extreme, winner - (CANDIDATE_BIT + ONE - SAFE_EXPONENTS));
        T above[PANEL];
        shared.share(a, keys, winner, k, k, above);
        const T reciprocal = plain_reciprocal(above[k]);
        HG_UNROLL
        for (int r = 0; r < Rows; r++) {
            closest_rival = min(closest_rival, (keys[r] ^ winner) - 1);
            /* Only a row that began in the diagonal tile can be displaced. */
            if (r == 0 && tags[r] == (CANDIDATE_BIT | k))
                tags[r] = winner & (CANDIDATE_BIT | NAME_BITS);
            tags[r] = keys[r] == winner ? k : tags[r];
            if (tags[r] < CANDIDATE_BIT)
                continue;
            a[r][k] = a[r][k] * reciprocal;
            HG_UNROLL
            for (int c = k + 1; c < PANEL; c++)
                a[r][c] = minus_product(a[r][c], a[r][k], above[c]);
        }
        return winner;
    }
};

} // namespace batched

#endif
