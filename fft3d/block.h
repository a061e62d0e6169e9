/* Boxes with the batch as a fourth dimension, and how they lie in memory; private to fft3d/. */
#ifndef HG_FFT3D_BLOCK_H
#define HG_FFT3D_BLOCK_H

#include "core/portable.h"

/* Dimension 0 is the batch, and dimension 1 + a is axis a. */
enum { HG_DIMS = 4 };

typedef struct {
    int64_t origin[HG_DIMS], extents[HG_DIMS];
} hg_block;

/* Dimensions, slowest first. The last is always 3, so that copies move whole rows. */
typedef struct {
    int dims[HG_DIMS];
} hg_order;

typedef struct {
    hg_block block;
    int64_t strides[HG_DIMS];
    int64_t span; /* in elements, padding included */
    int element_bytes;
} hg_array;

HG_BEGIN_C

int64_t hg_block_volume(const hg_block *block);
hg_block hg_block_intersection(const hg_block *a, const hg_block *b);

/* Narrows dimension `dim` to part `part` of `parts` nearly equal ones. */
void hg_block_split(hg_block *block, int dim, int64_t part, int64_t parts);

/* Dense, except that rows are `pitch` elements apart. */
hg_array hg_array_of(const hg_block *block, hg_order order, int64_t pitch, int element_bytes);

/* In bytes, of the first element of `part`. */
size_t hg_array_offset(const hg_array *array, const hg_block *part);
size_t hg_array_bytes(const hg_array *array);

/* Whether `part` occupies one run of memory. */
bool hg_array_is_run(const hg_array *array, const hg_block *part);

HG_END_C

#endif
