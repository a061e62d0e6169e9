/* The steps of LU and of Gauss-Jordan inversion in registers, after Haidar et al. (2017). Rows
 * never move: each carries its position, and goes there when the result is written to the tile. */
#ifndef HG_BATCHED_GPU_ELIMINATION_CUH
#define HG_BATCHED_GPU_ELIMINATION_CUH

#include "batched/gpu/pivot.cuh"
#include "batched/gpu/tiles.cuh"

#include <climits>

namespace batched {

/* What the warps of one matrix tell each other. */
template <class T, class S, bool = S::SPANS_WARPS> struct Mailbox {};
template <class T, class S> struct Mailbox<T, S, true> {
    struct alignas(16) Row {
        T slots[S::COLUMNS];
    } pivot_row[S::Q];
    /* Even and odd steps alternate, so that one barrier per step is enough. */
    T multipliers[2][S::ROWS][S::P];
    int pivot_position[2];
};

/* A Scratch is a Mailbox with `record(k, pivot)` and the constant INVERTS. With that, a step clears
 * the rows above the pivot too, and the column that it frees takes a column of the inverse. Rows
 * are then left undivided by their pivots, and have a position only once they have held one. */
template <class T, class S, class Scratch> struct Elimination {
    static constexpr int P = S::P, Q = S::Q, ROWS = S::ROWS, COLUMNS = S::COLUMNS;
    static constexpr bool INVERTS = Scratch::INVERTS;
    static constexpr int UNPLACED = INVERTS ? HG_BATCHED_MAX_ORDER : 0;

    const Team<S> &team;
    Scratch &scratch;
    const int n;
    T a[ROWS][COLUMNS];
    int positions[ROWS]; /* -1 for rows beyond the matrix */

    /* The caller fills `a`. */
    HG_DEVICE_INLINE Elimination(const Team<S> &owner, Scratch &shared, int order)
        : team(owner), scratch(shared), n(order) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            positions[r] = r * P + team.p < n ? UNPLACED + r * P + team.p : -1;
    }

    /* Slot c of group q takes column c Q + q - `offset`. */
    HG_DEVICE_INLINE Elimination(const Team<S> &owner, Scratch &shared, Square<T> tile, int order,
                                 int offset)
        : Elimination(owner, shared, order) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const T *const row = &tile(min(r * P + team.p, n - 1), team.q - offset);
            HG_UNROLL
            for (int c = 0; c < COLUMNS; c++)
                a[r][c] = (unsigned)(c * Q + team.q - offset) < (unsigned)n ? row[c * Q] : T{};
        }
    }

    /* Eliminates column k, which group `owner` has in `Slot`; earlier slots are not touched.
     * Across warps the update lags by a step, so that an inverse needs a last one with k = n. */
    template <int Slot> HG_DEVICE_INLINE void step(int k, int owner) {
        if constexpr (S::SPANS_WARPS)
            step_across_warps<Slot>(k, owner);
        else
            step_within_warp<Slot>(k, owner);
    }

    /* Moves every column one slot down, and the first to the end. */
    HG_DEVICE_INLINE void rotate() {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const T first = a[r][0];
            HG_UNROLL
            for (int c = 1; c < COLUMNS; c++)
                a[r][c - 1] = a[r][c];
            a[r][COLUMNS - 1] = first;
        }
    }

  private:
    using Column = T[ROWS];

    /* Every group repeats the owner's search, which is free and saves a broadcast. */
    template <int Slot> HG_DEVICE_INLINE void step_within_warp(int k, int owner) {
        Column column;
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            column[r] = Q == 1 ? a[r][Slot] : from_lane<P * Q>(a[r][Slot], owner * P + team.p);
        const Pivot<T> pivot = find_pivot<P, P, !INVERTS>(column, positions, k);
        Column multipliers;
        divide_column<Slot>(k, Q == 1 || team.q == owner, pivot, column, multipliers);
        bool is_pivot[ROWS];
        place_pivot(k, pivot.position, is_pivot);

        HG_UNROLL
        for (int c = Q == 1 ? Slot + 1 : Slot; c < COLUMNS; c++) {
            T own = a[0][c];
            HG_UNROLL
            for (int r = 1; r < ROWS; r++) {
                const T candidate = a[r][c];
                own = is_pivot[r] ? candidate : own;
            }
            const T above = from_lane<P>(own, pivot.lane);
            const bool is_pending = c > Slot || (INVERTS ? team.q != owner : team.q > owner);
            update(c, multipliers, is_pending ? above : T{});
        }
    }

    /* The owner's warp finds pivot k as soon as its column is up to date, while the others are
     * still applying step k - 1, and catches up after the barrier. */
    template <int Slot> HG_DEVICE_INLINE void step_across_warps(int k, int owner) {
        const T *const above = scratch.pivot_row[team.q].slots;
        Column multipliers = {};
        if (k > 0) {
            bool is_pivot[ROWS];
            place_pivot(k - 1, scratch.pivot_position[(k - 1) & 1], is_pivot);
            read_multipliers(k - 1, multipliers);
            post_pivot_row<Slot>(is_pivot);
            const T first = above[Slot];
            update(Slot, multipliers, INVERTS || team.q >= owner ? first : T{});
        }
        const bool has_pivot = !INVERTS || k < n;
        const bool leads = has_pivot && team.shares_warp_with(owner);
        if (leads) {
            publish_pivot<Slot>(k, team.q == owner);
            /* Reading them again frees their registers during the search. */
            read_multipliers(k - 1, multipliers);
            team.meet();
        }
        if (k > 0) {
            HG_UNROLL
            for (int c = Slot + 1; c < COLUMNS; c++)
                update(c, multipliers, above[c]);
        }
        if (leads)
            hg_warp_synchronize();
        else if (has_pivot)
            team.meet();
    }

    template <int Slot> HG_DEVICE_INLINE void publish_pivot(int k, bool is_owner) {
        Column column;
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            column[r] = a[r][Slot];
        const Pivot<T> pivot =
            find_pivot<HG_WARP, P, !INVERTS>(column, positions, is_owner ? k : INT_MAX);
        if (!is_owner)
            return;
        Column multipliers;
        divide_column<Slot>(k, true, pivot, column, multipliers);
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            scratch.multipliers[k & 1][r][team.p] = multipliers[r];
        if (team.p == 0)
            scratch.pivot_position[k & 1] = pivot.position;
    }

    HG_DEVICE_INLINE void read_multipliers(int k, Column &multipliers) const {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            multipliers[r] = scratch.multipliers[k & 1][r][team.p];
    }

    template <int Slot> HG_DEVICE_INLINE void post_pivot_row(const bool (&is_pivot)[ROWS]) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            if (!is_pivot[r])
                continue;
            HG_UNROLL
            for (int c = Slot; c < COLUMNS; c++)
                scratch.pivot_row[team.q].slots[c] = a[r][c];
            /* Merged branches would index `a` at run time, which moves it out of registers. */
            hg_keep_branch(r);
        }
        hg_warp_synchronize();
    }

    /* Rows that stay as they are get the multiplier 0. */
    template <int Slot>
    HG_DEVICE_INLINE void divide_column(int k, bool is_owner, const Pivot<T> &pivot,
                                        const Column &column, Column &multipliers) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            const bool is_pivot = positions[r] == pivot.position;
            const bool is_cleared = !is_pivot && (INVERTS || positions[r] >= k);
            const T quotient =
                INVERTS ? column[r] * pivot.divisor.reciprocal() : pivot.divisor.divide(column[r]);
            multipliers[r] = is_cleared ? quotient : T{};
            /* Across warps, the update turns a column of the identity into the inverse's. */
            const T freed = is_pivot ? from_real<T>(1) : S::SPANS_WARPS ? T{} : -quotient;
            if (is_owner && (INVERTS || is_cleared))
                a[r][Slot] = INVERTS ? freed : quotient;
        }
        if (is_owner && team.p == 0)
            scratch.record(k, pivot);
    }

    HG_DEVICE_INLINE void place_pivot(int k, int position, bool (&is_pivot)[ROWS]) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++) {
            is_pivot[r] = positions[r] == position;
            positions[r] = is_pivot[r]                     ? k
                           : !INVERTS && positions[r] == k ? position
                                                           : positions[r];
        }
    }

    HG_DEVICE_INLINE void update(int c, const Column &multipliers, T above) {
        HG_UNROLL
        for (int r = 0; r < ROWS; r++)
            a[r][c] = minus_product(a[r][c], multipliers[r], above);
    }
};

} // namespace batched

#endif
