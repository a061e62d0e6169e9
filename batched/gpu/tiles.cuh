/* Matrices in shared memory. They pass through it on the way to and from registers, so that global
 * memory is read and written once, in order, whatever the shape and the pivots. */
#ifndef HG_BATCHED_GPU_TILES_CUH
#define HG_BATCHED_GPU_TILES_CUH

#include "batched/gpu/team.cuh"

namespace batched {

struct Element {
    int row, column;
};

/* x / divisor for x below 2^15 and a divisor up to 129, given magic_for(divisor). */
HG_INLINE unsigned magic_for(int divisor) {
    return (1U << 31) / (unsigned)divisor + 1;
}
HG_SITE int quotient(int x, unsigned magic) {
    return (int)__umulhi(2U * (unsigned)x, magic);
}

/* A whole matrix, by rows. An odd pitch spreads a column over the banks. */
template <class T> struct Square {
    T *data;
    int pitch;

    static constexpr bool IS_LOWER = false;

    HG_INLINE int room(int n) {
        return n * (n | 1);
    }
    HG_INLINE constexpr int elements(int n) {
        return n * n;
    }
    HG_INLINE int row_length(int n) {
        return n;
    }
    HG_SITE Square at(T *data, int n) {
        return {data, n | 1};
    }

    HG_SITE Element element(int index, int n, unsigned magic) {
        const int row = quotient(index, magic);
        return {row, index - row * n};
    }
    HG_DEVICE_INLINE T &operator()(int i, int j) const {
        return data[i * pitch + j];
    }
};

/* A lower triangle, packed by columns. */
template <class T> struct Triangle {
    T *data;
    int n;

    static constexpr bool IS_LOWER = true;

    HG_INLINE int room(int n) {
        return elements(n);
    }
    HG_INLINE constexpr int elements(int n) {
        return n * (n + 1) / 2;
    }
    HG_INLINE int row_length(int n) {
        return n + 1;
    }
    HG_SITE Triangle at(T *data, int n) {
        return {data, n};
    }

    /* Rows i and n - 1 - i together have n + 1 elements. */
    HG_SITE Element element(int index, int n, unsigned magic) {
        const int pair = quotient(index, magic);
        const int along = index - pair * (n + 1);
        return along <= pair ? Element{pair, along} : Element{n - 1 - pair, along - pair - 1};
    }
    HG_DEVICE_INLINE T &operator()(int i, int j) const {
        /* In bytes, the halving is free. */
        return *(T *)((char *)(data + i) + j * (2 * n - 1 - j) * (int)(sizeof(T) / 2));
    }
};

/* A lower triangle, packed by rows. No element's place depends on the order. */
template <class T> struct RowTriangle : Triangle<T> {
    HG_SITE RowTriangle at(T *data, int n) {
        return {{data, n}};
    }
    HG_DEVICE_INLINE T &operator()(int i, int j) const {
        return *(T *)((char *)(this->data + j) + i * (i + 1) * (int)(sizeof(T) / 2));
    }
};

/* A tile whose indices may pass the order, up to the next multiple of `Step`. What is read there
 * has no meaning. */
template <class Tile, int Step> struct Padded : Tile {
    HG_INLINE int room(int n) {
        return Tile::room(HG_CEIL_DIV(n, Step) * Step);
    }
    template <class T> HG_SITE Padded at(T *data, int n) {
        return {Tile::at(data, n)};
    }
};

/* A team's shared memory: for each matrix a Scratch, then for each a Tile after `Margin` scalars.
 */
template <class T, class S, class Tile, class Scratch, int Margin = 0> struct Stage {
    static constexpr int SCRATCH_BYTES = HG_CEIL_DIV(S::MATRICES * (int)sizeof(Scratch), 16) * 16;

    const Team<S> &team;
    const hg_batch &a;
    const Layout &layout;
    unsigned char *memory;

    static Layout plan(int n) {
        /* An odd multiple of P keeps the groups of a warp on different banks. */
        const int stride = (HG_CEIL_DIV(Margin + Tile::room(n), S::P) | 1) * S::P;
        const int bytes = SCRATCH_BYTES + S::MATRICES * stride * (int)sizeof(T);
        return {stride, HG_CEIL_DIV(bytes, 16) * 16, magic_for(Tile::row_length(n))};
    }

    HG_DEVICE_INLINE Stage(const Team<S> &owner, const hg_batch &batch, const Layout &planned)
        : team(owner), a(batch), layout(planned) {
        extern __shared__ __align__(16) unsigned char block_memory[];
        memory = block_memory + team.index * layout.team_bytes;
    }

    HG_DEVICE_INLINE Scratch &scratch() const {
        return ((Scratch *)memory)[team.member];
    }
    HG_DEVICE_INLINE Tile tile() const {
        return tile_of(team.member);
    }

    /* Returns when the whole team can read the tiles. */
    HG_DEVICE_INLINE void load() const {
        for_each_element([](T *staged, T *global) { hg_start_staging(staged, global); });
        hg_finish_staging();
        team.synchronize();
    }

    /* The team must have synchronized since it last wrote to the tiles. */
    HG_DEVICE_INLINE void store() const {
        if constexpr (S::MATRICES == 1 && S::N >= HG_WARP && !Tile::IS_LOWER)
            store_in_groups();
        else
            for_each_element([](T *staged, T *global) { *global = *staged; });
    }

  private:
    HG_DEVICE_INLINE Tile tile_of(int member) const {
        return Tile::at((T *)(memory + SCRATCH_BYTES) + member * layout.tile_stride + Margin,
                        a.rows);
    }

    template <class Move> HG_DEVICE_INLINE void for_each_element(Move move) const {
        if constexpr (S::MATRICES == 1 && S::N >= HG_WARP)
            down_columns(move);
        else
            in_memory_order(move);
    }

    /* A lane keeps its column, so that addresses only step. */
    template <class Move> HG_DEVICE_INLINE void down_columns(Move move) const {
        const int n = a.rows;
        const int warp = S::SPANS_WARPS ? team.warp : 0;
        const Tile own = tile_of(0);
        const int64_t next_row = (int64_t)a.leading * (S::WARPS * (int)sizeof(T));
        HG_ROLLED
        for (int left = 0; left < n; left += HG_WARP) {
            const int j = left + team.thread % HG_WARP;
            const int top = (Tile::IS_LOWER ? left : 0) + warp;
            const int first_row = j >= n ? n : Tile::IS_LOWER ? j : 0;
            char *global =
                (char *)((T *)a.data + team.first * a.stride + (int64_t)top * a.leading + j);
#pragma unroll 4
            for (int i = top; i < n; i += S::WARPS, global += next_row)
                if (i >= first_row)
                    move(&own(i, j), (T *)global);
        }
    }

    /* As down_columns, but with several reads of the tile in flight. */
    HG_DEVICE_INLINE void store_in_groups() const {
        constexpr int at_once = 4;
        const int n = a.rows;
        const int warp = S::SPANS_WARPS ? team.warp : 0;
        const Tile own = tile_of(0);
        const int64_t next_row = (int64_t)a.leading * S::WARPS;
        HG_ROLLED
        for (int j = team.thread % HG_WARP; j < n; j += HG_WARP) {
            T *global = (T *)a.data + team.first * a.stride + (int64_t)warp * a.leading + j;
            HG_ROLLED
            for (int i = warp; i < n; i += at_once * S::WARPS) {
                T values[at_once];
                HG_UNROLL
                for (int k = 0; k < at_once; k++)
                    values[k] = own(min(i + k * S::WARPS, n - 1), j);
                HG_UNROLL
                for (int k = 0; k < at_once; k++, global += next_row)
                    if (i + k * S::WARPS < n)
                        *global = values[k];
            }
        }
    }

    /* Matrices are the inner loop, so that they share the index arithmetic. */
    template <class Move> HG_DEVICE_INLINE void in_memory_order(Move move) const {
        constexpr int side_by_side = HG_MIN(S::MATRICES, S::N <= 4 ? 4 : S::N <= 6 ? 2 : 1);
        constexpr int lanes = S::TEAM / side_by_side;
        const int member = side_by_side == 1 ? 0 : team.thread / lanes;
        const Tile first_tile = tile_of(member);
        char *const first_matrix = (char *)((T *)a.data + (team.first + member) * a.stride);
        const int64_t next_matrix = a.stride * (int64_t)(side_by_side * sizeof(T));
        HG_ROLLED
        for (int index = team.thread % lanes; index < Tile::elements(a.rows); index += lanes) {
            const Element at = Tile::element(index, a.rows, layout.row_magic);
            T *staged = &first_tile(at.row, at.column);
            const uint64_t offset =
                (uint64_t)(unsigned)at.row * (unsigned)a.leading + (unsigned)at.column;
            char *global = first_matrix + offset * sizeof(T);
            HG_UNROLL
            for (int m = 0; m < S::MATRICES; m += side_by_side, global += next_matrix)
                if (S::MATRICES == 1 || member + m < team.present)
                    move(staged + m * layout.tile_stride, (T *)global);
        }
    }
};

} // namespace batched

#endif
