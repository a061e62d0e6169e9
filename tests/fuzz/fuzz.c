#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static hg_context context;
static hg_comm world;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    hg_context_init(&context, NULL);
    hg_pool pool = {.context = &context};
    fuzz(&pool, (fuzz_input){data, size});
    hg_pool_release(&pool);
    require(context.device.bytes_in_use == 0);
    hg_context_destroy(&context);
    return 0;
}

void fuzz_fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: %s is false. The last message: %s\n", file, line, condition,
            context.error);
    abort();
}

bool accepted(hg_status status) {
    require(status == HG_OK || (status == HG_BAD_INPUT && *context.error));
    return status == HG_OK;
}

static void end_mpi(void) {
    hg_comm_destroy(&world);
    require(MPI_Finalize() == MPI_SUCCESS);
}

const hg_comm *fuzz_world(void) {
    if (!world.context) {
        require(MPI_Init(NULL, NULL) == MPI_SUCCESS && atexit(end_mpi) == 0);
        require(hg_comm_create(&context, MPI_COMM_WORLD, &world) == HG_OK);
    }
    return &world;
}

void take_bytes(fuzz_input *input, void *to, size_t bytes) {
    const size_t taken = HG_MIN(bytes, input->size);
    memset(to, 0, bytes);
    memcpy(to, input->data, taken);
    *input = (fuzz_input){input->data + taken, input->size - taken};
}

int take_choice(fuzz_input *input, int count) {
    uint8_t byte = 0;
    take_bytes(input, &byte, 1);
    return byte % count;
}

char *take_text(hg_pool *pool, fuzz_input *input) {
    const size_t bytes = strnlen((const char *)input->data, input->size) + 1;
    char *text = NULL;
    require(HG_ALLOCATE(pool, HG_HOST, text, bytes) == HG_OK);
    take_bytes(input, text, bytes);
    return text;
}

void write_file(const char *path, const void *data, size_t bytes) {
    FILE *file = fopen(path, "wb");
    require(file);
    require(fwrite(data, 1, bytes, file) == bytes);
    require(fclose(file) == 0);
}
