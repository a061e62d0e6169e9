/* Adds the product of two tiles to a third that lies in shared memory. Lanes hold their elements as
 * in tensor_tiles.cuh. */
#ifndef HG_BATCHED_GPU_TILE_UPDATE_CUH
#define HG_BATCHED_GPU_TILE_UPDATE_CUH

#include "batched/gpu/panels.cuh"

namespace batched {

template <class T> struct Operand {
    Fragment<T> fragment;

    HG_SITE Operand of(Pair<T> pair) {
        return {pair.fragment()};
    }

    /* Narrow scalars are added to the product, which spares their conversion to double. */
    HG_DEVICE_INLINE Pair<T> times(const Operand &right, Pair<T> plus) const {
        constexpr bool is_narrow = sizeof(RealOf<T>) < sizeof(double);
        Fragment<T> sum = is_narrow ? Fragment<T>{} : plus.fragment();
        sum.add_product(fragment, right.fragment);
        return is_narrow ? Pair<T>{plus.first + sum[0], plus.second + sum[1]}
                         : Pair<T>{sum[0], sum[1]};
    }
};

/* Here conversions would take as long as the products. So each number is split into two of 11 bits,
 * for the TF32 tensor cores, and three of their four products give about single precision. The last
 * sum is made outside, since tensor cores round towards zero. */
template <> struct Operand<Complex<float>> {
    using T = Complex<float>;
    struct Part {
        float re[2], im[2];
    } high, low;

    HG_SITE Operand of(Pair<T> pair) {
        const auto rounded = [](float x) {
            constexpr unsigned KEPT_BITS = 0xffffe000, HALF_OF_THE_LAST = 0x1000;
            return __uint_as_float(__float_as_uint(x) + HALF_OF_THE_LAST & KEPT_BITS);
        };
        const Part top = {{rounded(pair.first.re), rounded(pair.second.re)},
                          {rounded(pair.first.im), rounded(pair.second.im)}};
        return {top,
                {{pair.first.re - top.re[0], pair.second.re - top.re[1]},
                 {pair.first.im - top.im[0], pair.second.im - top.im[1]}}};
    }

    HG_DEVICE_INLINE Pair<T> times(const Operand &right, Pair<T> plus) const {
        const Part a = times_reals(right.high.re, right.low.re);
        const Part b = times_reals(right.high.im, right.low.im);
        return {plus.first + T{a.re[0] - b.im[0], a.im[0] + b.re[0]},
                plus.second + T{a.re[1] - b.im[1], a.im[1] + b.re[1]}};
    }

  private:
    HG_DEVICE_INLINE Part times_reals(const float (&right_high)[2],
                                      const float (&right_low)[2]) const {
        Part sum = {};
        hg_add_tf32_products(sum.re, sum.im, low.re, low.im, right_high);
        hg_add_tf32_products(sum.re, sum.im, high.re, high.im, right_low);
        hg_add_tf32_products(sum.re, sum.im, high.re, high.im, right_high);
        return sum;
    }
};

} // namespace batched

#endif
