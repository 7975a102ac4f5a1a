// A file of data: .npy, or an ONNX tensor, sequence or optional as the first byte says.
#include "frontend/readers/tensor_files.h"
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    if (is_npy(input)) { // from memory, where a sanitizer sees a read past its end
        touch_array(read_npy(ctx, input, TYPE_BF16));
    } else if (input.size) {
        ModelInput declared = {.is_sequence = *input.data == 's',
                               .is_optional = *input.data == 'o'};
        const char *path = save_file(ctx, "x.pb", (Bytes){input.data + 1, input.size - 1});
        Arrays arrays = read_tensor_file(ctx, path, &declared);
        FOR_EACH (Array, array, arrays)
            touch_array(array);
    }
}
