// A .npz archive of inputs.
#include "driver/cli/npz.h"
#include "frontend/readers/tensor_files.h"
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    NpzMembers members = read_npz(ctx, input);
    FOR_EACH (NpzMember, member, members)
        touch_array(parse_tensor_file(ctx, member->name, member->npy, &(ModelInput){0}).items[0]);
}
