/* In place of libFuzzer: runs the files that the command line names, once each. */
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv) {
    static uint8_t data[1 << 20];
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        require(file);
        const size_t size = fread(data, 1, sizeof data, file);
        require(feof(file));
        require(fclose(file) == 0);
        LLVMFuzzerTestOneInput(data, size);
    }
    printf("ran %d inputs\n", argc - 1);
    return argc < 2;
}
