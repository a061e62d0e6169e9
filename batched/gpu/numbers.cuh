/* Arithmetic that reads the same for real and complex scalars. */
#ifndef HG_BATCHED_GPU_NUMBERS_CUH
#define HG_BATCHED_GPU_NUMBERS_CUH

#include "core/device/gpu_kernel.cuh"

namespace batched {

template <class Real> struct alignas(2 * sizeof(Real)) Complex { Real re, im; };

template <class Real> HG_SITE Real real_part(Real x) {
    return x;
}
template <class Real> HG_SITE Real real_part(Complex<Real> x) {
    return x.re;
}

template <class T> using RealOf = decltype(real_part(T{}));

template <class T> HG_SITE T from_real(RealOf<T> x) {
    if constexpr (sizeof(T) == sizeof(x))
        return x;
    else
        return {x, 0};
}

template <class Real> HG_SITE Real conjugate(Real x) {
    return x;
}
template <class Real> HG_SITE Complex<Real> conjugate(Complex<Real> x) {
    return {x.re, -x.im};
}

template <class Real> HG_SITE Complex<Real> operator-(Complex<Real> x) {
    return {-x.re, -x.im};
}
template <class Real> HG_SITE Complex<Real> operator+(Complex<Real> x, Complex<Real> y) {
    return {x.re + y.re, x.im + y.im};
}
template <class Real> HG_SITE Complex<Real> operator-(Complex<Real> x, Complex<Real> y) {
    return {x.re - y.re, x.im - y.im};
}
template <class Real> HG_SITE Complex<Real> operator*(Complex<Real> x, Real y) {
    return {x.re * y, x.im * y};
}
template <class Real> HG_SITE Complex<Real> operator*(Complex<Real> x, Complex<Real> y) {
    return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

/* a - x y */
template <class Real> HG_SITE Real minus_product(Real a, Real x, Real y) {
    return fma(-x, y, a);
}
template <class Real>
HG_SITE Complex<Real> minus_product(Complex<Real> a, Complex<Real> x, Complex<Real> y) {
    return {fma(x.im, y.im, fma(-x.re, y.re, a.re)), fma(-x.im, y.re, fma(-x.re, y.im, a.im))};
}

/* What LAPACK compares when it picks a pivot. */
template <class Real> HG_SITE Real magnitude(Real x) {
    return fabs(x);
}
template <class Real> HG_SITE Real magnitude(Complex<Real> x) {
    return fabs(x.re) + fabs(x.im);
}

/* The bits of |x|, which order as |x| does, with NaN on top. */
HG_SITE unsigned high_bits(float x) {
    return __float_as_uint(x) & 0x7fffffffU;
}
HG_SITE unsigned high_bits(double x) {
    return (unsigned)__double2hiint(x) & 0x7fffffffU;
}
template <class Real> HG_SITE unsigned high_bits(Complex<Real> x) {
    return high_bits(magnitude(x));
}
HG_SITE unsigned low_bits(float) {
    return 0;
}
HG_SITE unsigned low_bits(double x) {
    return (unsigned)__double2loint(x);
}
template <class Real> HG_SITE unsigned low_bits(Complex<Real> x) {
    return low_bits(magnitude(x));
}

/* A power of two that brings near 1 any number with the exponent of these high bits. */
template <class Real> HG_SITE Real normalizer(unsigned bits) {
    if constexpr (sizeof(Real) == sizeof(float))
        return __uint_as_float(0x7f000000U - min(bits & 0x7f800000U, 0x7e800000U));
    else
        return __hiloint2double((int)(0x7fe00000U - min(bits & 0x7ff00000U, 0x7fd00000U)), 0);
}

/* 1 / x for x far from overflow and underflow, which spares the branches of a division. */
HG_SITE float plain_reciprocal(float x) {
    const float guess = hg_rough_reciprocal(x);
    return fma(fma(-x, guess, 1.0F), guess, guess);
}
HG_SITE double plain_reciprocal(double x) {
    double guess = hg_rough_reciprocal(x);
    const double error = fma(-x, guess, 1.0);
    guess = fma(fma(error, error, error), guess, guess);
    return fma(fma(-x, guess, 1.0), guess, guess);
}
template <class Real> HG_SITE Complex<Real> plain_reciprocal(Complex<Real> x) {
    return conjugate(x) * plain_reciprocal(x.re * x.re + x.im * x.im);
}

/* Division by a pivot of any size, subnormal ones included. Dividing by zero gives zero. */
template <class T> struct Divisor {
    RealOf<T> scale;
    T scaled_reciprocal;

    HG_SITE Divisor of(T pivot) {
        const auto scale = normalizer<RealOf<T>>(high_bits(pivot));
        const T reciprocal = plain_reciprocal(pivot * scale);
        return {scale, magnitude(pivot) == 0 ? T{} : reciprocal};
    }
    HG_DEVICE_INLINE bool is_zero() const {
        return magnitude(scaled_reciprocal) == 0;
    }
    HG_DEVICE_INLINE T divide(T x) const {
        return x * scale * scaled_reciprocal;
    }
    HG_DEVICE_INLINE T reciprocal() const {
        return scaled_reciprocal * scale;
    }
};

} // namespace batched

#endif
