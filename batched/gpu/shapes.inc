/* Written by bench/batched/sweep.py: Choice<order, P, Q, registers, teams per block>,
 * and Blocked<the next smaller class, order, warps, registers, teams per block>. */

template <> struct Tuned<Lu, float> : Classes<
    Choice<4, 1, 1, 64, 1>, Choice<6, 2, 1, 64, 1>, Choice<8, 2, 1, 80, 4>,
    Choice<12, 4, 1, 80, 2>, Choice<16, 8, 1, 64, 2>, Choice<24, 4, 2, 128, 4>,
    Choice<32, 8, 2, 128, 2>, Choice<40, 8, 4, 96, 1>, Choice<48, 16, 4, 80, 1>,
    Choice<64, 32, 4, 64, 1>, Choice<80, 16, 6, 128, 1>, Choice<104, 16, 8, 168, 1>,
    Choice<128, 32, 8, 128, 1>> {};

template <> struct Tuned<Lu, double> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<6, 2, 1, 80, 1>, Choice<8, 4, 1, 80, 2>,
    Choice<12, 4, 1, 128, 4>, Choice<16, 8, 1, 96, 4>, Choice<24, 8, 2, 128, 1>,
    Choice<32, 16, 2, 128, 2>, Choice<40, 8, 4, 168, 2>, Choice<48, 16, 4, 128, 1>,
    Choice<64, 32, 4, 96, 1>, Choice<80, 16, 8, 168, 1>, Choice<104, 32, 8, 168, 1>,
    Choice<128, 32, 8, 255, 1>> {};

template <> struct Tuned<Lu, Complex<float>> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<6, 2, 1, 80, 2>, Choice<8, 4, 1, 64, 4>,
    Choice<12, 4, 1, 128, 4>, Choice<16, 8, 1, 128, 2>, Choice<24, 8, 2, 128, 4>,
    Choice<32, 16, 2, 128, 4>, Choice<40, 8, 4, 168, 2>, Choice<48, 16, 4, 128, 1>,
    Choice<64, 32, 4, 128, 1>, Choice<80, 16, 8, 168, 1>, Choice<104, 32, 8, 168, 1>,
    Choice<128, 32, 8, 168, 1>> {};

template <> struct Tuned<Lu, Complex<double>> : Classes<
    Choice<4, 2, 1, 80, 1>, Choice<6, 4, 1, 96, 2>, Choice<8, 8, 1, 80, 1>,
    Choice<12, 4, 1, 255, 2>, Choice<16, 16, 1, 128, 2>, Choice<24, 8, 2, 255, 1>,
    Choice<32, 32, 2, 128, 1>, Choice<40, 16, 4, 168, 1>, Choice<48, 16, 4, 255, 1>,
    Choice<64, 32, 4, 168, 1>, Choice<80, 32, 8, 168, 1>, Choice<104, 32, 8, 255, 1>> {};

template <> struct Tuned<Cholesky, float> : Classes<
    Choice<4, 1, 1, 64, 4>, Choice<6, 2, 1, 64, 4>, Choice<8, 2, 1, 64, 1>,
    Choice<12, 8, 1, 64, 2>, Choice<16, 8, 1, 64, 1>, Choice<24, 8, 2, 64, 2>,
    Choice<32, 8, 2, 80, 2>, Choice<40, 8, 4, 64, 2>, Choice<48, 8, 4, 80, 1>,
    Choice<64, 8, 4, 128, 1>, Choice<80, 16, 6, 80, 1>, Choice<104, 16, 8, 80, 1>,
    Choice<128, 16, 8, 128, 1>> {};

template <> struct Tuned<Cholesky, double> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<6, 4, 1, 64, 1>, Choice<8, 8, 1, 64, 4>,
    Choice<12, 8, 1, 80, 2>, Choice<16, 8, 1, 96, 4>, Choice<24, 8, 2, 96, 2>,
    Choice<32, 8, 2, 128, 4>, Choice<40, 8, 4, 96, 2>, Choice<48, 8, 4, 128, 1>,
    Choice<64, 16, 4, 128, 1>, Choice<80, 16, 6, 128, 1>, Choice<104, 16, 8, 168, 1>,
    Choice<128, 32, 8, 128, 1>> {};

template <> struct Tuned<Cholesky, Complex<float>> : Classes<
    Choice<4, 2, 1, 64, 4>, Choice<6, 4, 1, 64, 1>, Choice<8, 8, 1, 64, 1>,
    Choice<12, 8, 1, 80, 1>, Choice<16, 8, 1, 96, 4>, Choice<24, 8, 2, 96, 4>,
    Choice<32, 8, 2, 128, 2>, Choice<40, 8, 4, 96, 2>, Choice<48, 8, 4, 128, 1>,
    Choice<64, 8, 4, 255, 1>, Choice<80, 16, 8, 96, 1>, Choice<104, 16, 8, 168, 1>,
    Choice<128, 16, 8, 255, 1>> {};

template <> struct Tuned<Cholesky, Complex<double>> : Classes<
    Choice<4, 4, 1, 64, 1>, Choice<6, 8, 1, 64, 4>, Choice<8, 8, 1, 80, 4>,
    Choice<12, 8, 1, 128, 2>, Choice<16, 8, 1, 168, 1>, Choice<24, 8, 2, 168, 1>,
    Choice<32, 8, 4, 128, 1>, Choice<40, 8, 4, 168, 1>, Choice<48, 8, 4, 255, 1>,
    Choice<64, 16, 6, 168, 1>, Choice<80, 16, 8, 168, 1>, Choice<104, 32, 8, 168, 1>,
    Choice<128, 32, 8, 255, 1>> {};

template <> struct Tuned<Inverse, float> : Classes<
    Choice<4, 1, 1, 64, 4>, Choice<6, 1, 1, 96, 1>, Choice<8, 1, 1, 128, 4>,
    Choice<12, 2, 1, 128, 4>, Choice<16, 4, 1, 128, 4>, Choice<24, 4, 2, 128, 1>,
    Choice<32, 16, 2, 64, 1>, Choice<40, 8, 4, 96, 1>, Choice<48, 16, 4, 80, 1>,
    Choice<64, 32, 4, 80, 1>, Choice<80, 16, 8, 96, 1>, Choice<104, 16, 8, 168, 1>,
    Choice<128, 32, 8, 128, 1>> {};

template <> struct Tuned<Inverse, double> : Classes<
    Choice<4, 1, 1, 80, 4>, Choice<6, 2, 1, 80, 2>, Choice<8, 2, 1, 128, 1>,
    Choice<12, 4, 1, 128, 1>, Choice<16, 4, 1, 168, 1>, Choice<24, 8, 2, 128, 1>,
    Choice<32, 16, 2, 128, 1>, Choice<40, 8, 4, 168, 1>, Choice<48, 16, 4, 128, 1>,
    Choice<64, 16, 6, 128, 1>, Choice<80, 16, 8, 168, 1>, Choice<104, 32, 8, 168, 1>,
    Choice<128, 32, 8, 255, 1>> {};

template <> struct Tuned<Inverse, Complex<float>> : Classes<
    Choice<4, 1, 1, 80, 2>, Choice<6, 2, 1, 80, 2>, Choice<8, 2, 1, 128, 1>,
    Choice<12, 4, 1, 128, 1>, Choice<16, 4, 1, 168, 1>, Choice<24, 8, 2, 128, 1>,
    Choice<32, 16, 2, 96, 1>, Choice<40, 8, 8, 96, 1>, Choice<48, 16, 6, 96, 1>,
    Choice<64, 16, 8, 128, 1>, Choice<80, 16, 8, 168, 1>, Choice<104, 16, 16, 168, 1>,
    Choice<128, 32, 8, 168, 1>> {};

template <> struct Tuned<Inverse, Complex<double>> : Classes<
    Choice<4, 4, 1, 64, 2>, Choice<6, 2, 1, 128, 1>, Choice<8, 4, 1, 128, 1>,
    Choice<12, 4, 1, 255, 1>, Choice<16, 16, 1, 128, 1>, Choice<24, 8, 4, 128, 1>,
    Choice<32, 16, 4, 128, 1>, Choice<40, 8, 8, 168, 1>, Choice<48, 16, 8, 128, 1>,
    Choice<64, 32, 8, 128, 1>, Choice<80, 32, 8, 255, 1>, Choice<104, 32, 8, 255, 1>> {};

template <> struct Tuned<LuSolve, float> : Classes<
    Choice<4, 1, 1, 64, 4>, Choice<8, 2, 1, 64, 1>, Choice<12, 4, 1, 64, 1>,
    Choice<16, 4, 1, 64, 1>, Choice<24, 8, 1, 64, 2>, Choice<32, 32, 1, 64, 2>,
    Choice<48, 32, 1, 64, 4>, Choice<64, 32, 4, 64, 1>, Choice<128, 32, 4, 80, 1>> {};

template <> struct Tuned<LuSolve, double> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<8, 4, 1, 64, 1>, Choice<12, 8, 1, 64, 2>,
    Choice<16, 16, 1, 64, 2>, Choice<24, 32, 1, 64, 4>, Choice<32, 32, 1, 64, 1>,
    Choice<48, 32, 4, 64, 1>, Choice<64, 32, 4, 64, 1>, Choice<128, 32, 4, 128, 1>> {};

template <> struct Tuned<LuSolve, Complex<float>> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<8, 4, 1, 64, 1>, Choice<12, 8, 1, 64, 2>,
    Choice<16, 16, 1, 64, 4>, Choice<24, 16, 1, 64, 2>, Choice<32, 32, 1, 64, 1>,
    Choice<48, 32, 4, 64, 1>, Choice<64, 32, 4, 64, 1>, Choice<128, 32, 4, 128, 1>> {};

template <> struct Tuned<LuSolve, Complex<double>> : Classes<
    Choice<4, 2, 1, 64, 1>, Choice<8, 8, 1, 64, 2>, Choice<12, 16, 1, 64, 2>,
    Choice<16, 16, 1, 64, 1>, Choice<24, 32, 1, 64, 1>, Choice<32, 32, 1, 64, 1>,
    Choice<48, 32, 4, 64, 1>, Choice<64, 32, 4, 64, 1>> {};

template <> struct Tuned<CholeskySolve, float> : Classes<
    Choice<4, 1, 1, 64, 2>, Choice<6, 1, 1, 64, 2>, Choice<8, 2, 1, 64, 4>,
    Choice<12, 4, 1, 64, 4>, Choice<16, 8, 1, 64, 1>, Choice<24, 8, 1, 64, 1>,
    Choice<32, 16, 1, 64, 1>, Choice<40, 32, 1, 64, 2>, Choice<48, 16, 1, 64, 4>,
    Choice<64, 32, 1, 64, 2>, Choice<80, 32, 4, 64, 1>, Choice<104, 32, 4, 80, 1>,
    Choice<128, 32, 4, 80, 1>> {};

template <> struct Tuned<CholeskySolve, double> : Classes<
    Choice<4, 2, 1, 64, 2>, Choice<6, 2, 1, 64, 1>, Choice<8, 2, 1, 64, 2>,
    Choice<12, 8, 1, 64, 1>, Choice<16, 8, 1, 64, 1>, Choice<24, 16, 1, 64, 1>,
    Choice<32, 32, 1, 64, 1>, Choice<40, 32, 1, 64, 4>, Choice<48, 32, 2, 64, 1>,
    Choice<64, 32, 2, 64, 1>, Choice<80, 32, 4, 96, 1>, Choice<104, 32, 4, 128, 1>,
    Choice<128, 32, 4, 128, 1>> {};

template <> struct Tuned<CholeskySolve, Complex<float>> : Classes<
    Choice<4, 2, 1, 64, 4>, Choice<6, 2, 1, 64, 2>, Choice<8, 8, 1, 64, 2>,
    Choice<12, 8, 1, 64, 4>, Choice<16, 8, 1, 64, 1>, Choice<24, 16, 1, 64, 1>,
    Choice<32, 32, 1, 64, 1>, Choice<40, 32, 1, 64, 2>, Choice<48, 32, 1, 64, 4>,
    Choice<64, 32, 2, 64, 1>, Choice<80, 32, 4, 96, 1>, Choice<104, 32, 4, 128, 1>,
    Choice<128, 32, 4, 128, 1>> {};

template <> struct Tuned<CholeskySolve, Complex<double>> : Classes<
    Choice<4, 4, 1, 64, 2>, Choice<6, 8, 1, 64, 2>, Choice<8, 4, 1, 64, 4>,
    Choice<12, 8, 1, 64, 2>, Choice<16, 16, 1, 64, 4>, Choice<24, 16, 1, 80, 1>,
    Choice<32, 32, 1, 64, 1>, Choice<40, 32, 1, 80, 1>, Choice<48, 32, 2, 80, 1>,
    Choice<64, 32, 1, 80, 1>, Choice<80, 32, 4, 168, 1>, Choice<104, 32, 4, 255, 1>,
    Choice<128, 32, 4, 255, 1>> {};

template <> struct Tuned<BlockedLu, float> : Classes<
    Blocked<16, 24, 1, 96, 4>, Blocked<24, 32, 1, 64, 2>, Blocked<32, 40, 1, 64, 2>,
    Blocked<40, 48, 1, 96, 2>, Blocked<48, 64, 1, 80, 4>, Blocked<64, 80, 1, 168, 4>,
    Blocked<80, 104, 1, 255, 4>, Blocked<104, 128, 1, 255, 2>> {};

template <> struct Tuned<BlockedLu, double> : Classes<
    Blocked<16, 24, 1, 80, 2>, Blocked<24, 32, 1, 80, 2>, Blocked<32, 40, 1, 64, 1>,
    Blocked<40, 48, 1, 128, 1>, Blocked<48, 64, 1, 168, 1>, Blocked<64, 80, 1, 255, 4>,
    Blocked<80, 104, 1, 255, 1>, Blocked<104, 128, 1, 255, 1>> {};

template <> struct Tuned<BlockedLu, Complex<float>> : Classes<
    Blocked<16, 24, 1, 64, 2>, Blocked<24, 32, 1, 80, 1>, Blocked<32, 40, 1, 96, 4>,
    Blocked<40, 48, 1, 168, 4>, Blocked<48, 64, 1, 168, 4>, Blocked<64, 80, 1, 255, 4>,
    Blocked<80, 104, 1, 255, 4>, Blocked<104, 128, 1, 255, 1>> {};

template <> struct Tuned<BlockedLu, Complex<double>> : Classes<
    Blocked<16, 24, 1, 96, 1>, Blocked<24, 32, 1, 96, 1>, Blocked<32, 40, 1, 168, 1>,
    Blocked<40, 48, 1, 255, 2>, Blocked<48, 64, 1, 255, 2>, Blocked<64, 80, 1, 255, 2>,
    Blocked<80, 104, 1, 255, 1>> {};

template <> struct Tuned<BlockedCholesky, float> : Classes<
    Blocked<24, 32, 1, 96, 2>, Blocked<32, 40, 1, 80, 1>, Blocked<40, 48, 1, 64, 4>,
    Blocked<48, 64, 1, 96, 1>, Blocked<64, 80, 1, 168, 1>, Blocked<80, 104, 1, 255, 1>,
    Blocked<104, 128, 1, 255, 1>> {};

template <> struct Tuned<BlockedCholesky, double> : Classes<
    Blocked<16, 24, 1, 64, 2>, Blocked<24, 32, 1, 80, 4>, Blocked<32, 40, 1, 96, 4>,
    Blocked<40, 48, 1, 128, 1>, Blocked<48, 64, 1, 255, 1>, Blocked<64, 80, 1, 255, 1>,
    Blocked<80, 104, 1, 255, 1>, Blocked<104, 128, 1, 255, 1>> {};

template <> struct Tuned<BlockedCholesky, Complex<float>> : Classes<
    Blocked<24, 32, 1, 96, 1>, Blocked<32, 40, 1, 96, 4>, Blocked<40, 48, 1, 128, 1>,
    Blocked<48, 64, 1, 255, 1>, Blocked<64, 80, 1, 255, 2>, Blocked<80, 104, 1, 255, 2>> {};

template <> struct Tuned<BlockedCholesky, Complex<double>> : Classes<
    Blocked<16, 24, 1, 80, 1>, Blocked<24, 32, 1, 96, 2>, Blocked<32, 40, 1, 128, 2>,
    Blocked<40, 48, 1, 168, 2>, Blocked<48, 64, 1, 255, 1>, Blocked<64, 80, 1, 255, 2>,
    Blocked<80, 104, 1, 255, 2>> {};

template <> struct Tuned<BlockedInverse, float> : Classes<
    Blocked<16, 24, 1, 80, 2>, Blocked<24, 32, 1, 64, 2>, Blocked<32, 40, 1, 64, 2>,
    Blocked<40, 48, 1, 96, 2>, Blocked<48, 64, 1, 128, 1>, Blocked<64, 80, 4, 96, 1>,
    Blocked<80, 104, 4, 96, 1>, Blocked<104, 128, 8, 80, 1>> {};

template <> struct Tuned<BlockedInverse, double> : Classes<
    Blocked<16, 24, 1, 80, 4>, Blocked<24, 32, 1, 80, 1>, Blocked<32, 40, 1, 128, 1>,
    Blocked<40, 48, 2, 96, 1>, Blocked<48, 64, 3, 128, 1>, Blocked<64, 80, 3, 168, 1>,
    Blocked<80, 104, 4, 255, 1>, Blocked<104, 128, 6, 255, 1>> {};

template <> struct Tuned<BlockedInverse, Complex<float>> : Classes<
    Blocked<16, 24, 1, 80, 2>, Blocked<24, 32, 1, 80, 1>, Blocked<32, 40, 1, 128, 1>,
    Blocked<40, 48, 2, 96, 1>, Blocked<48, 64, 3, 128, 1>, Blocked<64, 80, 4, 128, 1>,
    Blocked<80, 104, 6, 255, 1>, Blocked<104, 128, 8, 255, 1>> {};

template <> struct Tuned<BlockedInverse, Complex<double>> : Classes<
    Blocked<16, 24, 1, 96, 2>, Blocked<24, 32, 1, 128, 1>, Blocked<32, 40, 1, 255, 1>,
    Blocked<40, 48, 2, 255, 1>, Blocked<48, 64, 3, 168, 1>, Blocked<64, 80, 4, 255, 1>,
    Blocked<80, 104, 6, 255, 1>> {};
