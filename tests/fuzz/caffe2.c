// A Caffe2 predict net, and then its init net.
#include "tests/fuzz/support/harness.h"

void try_input(Ctx *ctx, Bytes input) {
    Bytes net = take_file(&input);
    ReadOptions options = {.format = FORMAT_CAFFE2};
    options.init = input.size ? save_file(ctx, "init_net.pb", input) : NULL;
    try_model(ctx, read_model(ctx, "predict_net.pb", net, &options));
}
