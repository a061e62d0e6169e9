#include "fft3d/block.h"

int64_t hg_block_volume(const hg_block *block) {
    int64_t volume = 1;
    for (int dim = 0; dim < HG_DIMS; dim++)
        volume *= block->extents[dim];
    return volume;
}

hg_block hg_block_intersection(const hg_block *a, const hg_block *b) {
    hg_block common;
    for (int dim = 0; dim < HG_DIMS; dim++) {
        const int64_t end =
            HG_MIN(a->origin[dim] + a->extents[dim], b->origin[dim] + b->extents[dim]);
        common.origin[dim] = HG_MAX(a->origin[dim], b->origin[dim]);
        common.extents[dim] = HG_MAX(end - common.origin[dim], 0);
    }
    return common;
}

void hg_block_split(hg_block *block, int dim, int64_t part, int64_t parts) {
    const int64_t share = block->extents[dim] / parts;
    const int64_t spare = block->extents[dim] % parts;
    block->origin[dim] += part * share + HG_MIN(part, spare);
    block->extents[dim] = share + (part < spare);
}

hg_array hg_array_of(const hg_block *block, hg_order order, int64_t pitch, int element_bytes) {
    hg_array array = {.block = *block, .span = 1, .element_bytes = element_bytes};
    for (int place = HG_DIMS - 1; place >= 0; place--) {
        const int dim = order.dims[place];
        array.strides[dim] = array.span;
        array.span *= place == HG_DIMS - 1 ? pitch : block->extents[dim];
    }
    return array;
}

size_t hg_array_offset(const hg_array *array, const hg_block *part) {
    int64_t elements = 0;
    for (int dim = 0; dim < HG_DIMS; dim++)
        elements += (part->origin[dim] - array->block.origin[dim]) * array->strides[dim];
    return (size_t)elements * (size_t)array->element_bytes;
}

size_t hg_array_bytes(const hg_array *array) {
    return (size_t)array->span * (size_t)array->element_bytes;
}

bool hg_array_is_run(const hg_array *array, const hg_block *part) {
    int64_t last = 0;
    for (int dim = 0; dim < HG_DIMS; dim++)
        last += (part->extents[dim] - 1) * array->strides[dim];
    return last + 1 == hg_block_volume(part);
}
