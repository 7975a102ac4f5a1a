// Runs generated code once, where AddressSanitizer sees any access beyond a buffer:
//
//     guarded_run LIBRARY WORKSPACE_BYTES INPUT_COUNT (FILE BYTES)...
//
// Each buffer has exactly its size, and starts full of garbage. The outputs follow the inputs.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_TENSOR = 4, MOST_TENSORS = 256, WORKSPACE_ALIGNMENT = 64 };

static void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "guarded_run: %s\n", what);
        exit(1);
    }
}

// Most of these bytes make a NaN, a huge index or a bool that is neither 0 nor 1.
static void *garbage(size_t bytes, size_t alignment) {
    void *data = NULL;
    require(posix_memalign(&data, alignment, bytes) == 0, "out of memory");
    for (size_t i = 0; i < bytes; i++)
        ((unsigned char *)data)[i] = i % 7 ? 0xff : 0x7a;
    return data;
}

int main(int argc, char **argv) {
    int count = (argc - FIRST_TENSOR) / 2;
    require(count > 0 && count <= MOST_TENSORS, "wrong arguments");
    void *library = dlopen(argv[1], RTLD_NOW);
    require(library != NULL, dlerror());
    void *symbol = dlsym(library, "call"), *tensors[MOST_TENSORS];
    const char *(*call)(void *workspace, void **tensors);
    memcpy(&call, &symbol, sizeof symbol);

    void *workspace = garbage(strtoul(argv[2], NULL, 10), WORKSPACE_ALIGNMENT);
    long inputs = strtol(argv[3], NULL, 10);
    size_t sizes[MOST_TENSORS];
    FILE *files[MOST_TENSORS];
    for (int i = 0; i < count; i++) {
        sizes[i] = strtoul(argv[FIRST_TENSOR + 2 * i + 1], NULL, 10);
        tensors[i] = garbage(sizes[i], sizeof(void *));
        files[i] = fopen(argv[FIRST_TENSOR + 2 * i], i < inputs ? "rb" : "wb");
        require(files[i] != NULL, "cannot open a tensor");
        require(i >= inputs || fread(tensors[i], 1, sizes[i], files[i]) == sizes[i], "too short");
    }
    const char *error = call(workspace, tensors);
    require(error == NULL, error);
    for (int i = 0; i < count; i++) {
        require(i < inputs || fwrite(tensors[i], 1, sizes[i], files[i]) == sizes[i], "no room");
        fclose(files[i]);
        free(tensors[i]);
    }
    free(workspace);
    return 0;
}
