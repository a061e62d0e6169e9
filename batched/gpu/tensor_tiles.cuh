/* Products of 8 x 8 tiles on double-precision tensor cores, for any scalar. A warp makes each one.
 * Lane 4 g + t gives elements 2 t and 2 t + 1 of row g on the left and of column g on the right,
 * and gets those two elements of row g of the product. */
#ifndef HG_BATCHED_GPU_TENSOR_TILES_CUH
#define HG_BATCHED_GPU_TENSOR_TILES_CUH

#include "batched/gpu/tiles.cuh"

namespace batched {

/* The side of a tile, which is also the width of a panel. */
constexpr int PANEL = 8;

struct TileLane {
    int line, pair; /* g and 2 t */

    HG_DEVICE_INLINE TileLane()
        : line((int)(threadIdx.x % HG_WARP / 4)), pair((int)(threadIdx.x % 4 * 2)) {
    }
};

/* A lane's two elements of an operand or of a sum. */
template <class T> struct Fragment {
    double values[2];

    HG_SITE Fragment of(T first, T second) {
        return {{first, second}};
    }
    HG_DEVICE_INLINE void add_product(const Fragment &left, const Fragment &right) {
        hg_add_tensor_product(values, left.values[0], right.values[0]);
        hg_add_tensor_product(values, left.values[1], right.values[1]);
    }
    HG_DEVICE_INLINE Fragment operator-() const {
        return {{-values[0], -values[1]}};
    }
    HG_DEVICE_INLINE T operator[](int i) const {
        return (T)values[i];
    }
};

template <class Real> struct Fragment<Complex<Real>> {
    Fragment<Real> re, im;

    HG_SITE Fragment of(Complex<Real> first, Complex<Real> second) {
        return {Fragment<Real>::of(first.re, second.re), Fragment<Real>::of(first.im, second.im)};
    }
    HG_DEVICE_INLINE void add_product(const Fragment &left, const Fragment &right) {
        hg_add_tensor_products(re.values, im.values, left.re.values, left.im.values,
                               right.re.values);
        hg_add_tensor_products(re.values, im.values, (-left.im).values, left.re.values,
                               right.im.values);
    }
    HG_DEVICE_INLINE Complex<Real> operator[](int i) const {
        return {re[i], im[i]};
    }
};

/* A panel in the registers of one warp, which has `Rows` rows in each lane. */
template <int Rows> struct PanelShape : Shape<Rows * HG_WARP, HG_WARP, 1, 128> {
    static constexpr int COLUMNS = PANEL;
};

template <class S> HG_SITE int warp_in_team(const Team<S> &team) {
    return S::SPANS_WARPS ? team.warp : 0;
}

/* 0 for the leader, which takes the panels, and from 1 for the helpers. Blocks differ in their
 * leader, which spreads the panels over the schedulers. */
template <class S> HG_SITE int role_in_team(const Team<S> &team) {
    return (warp_in_team(team) + (int)(blockIdx.x % S::WARPS)) % S::WARPS;
}

} // namespace batched

#endif
