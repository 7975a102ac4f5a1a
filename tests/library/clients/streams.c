// Only a call that succeeds moves a stream on.
#include "tests/library/clients/client.h"

static const char text[] = "fusec 1\n"
                           "graph g(f32[n] x, f32[held] past) -> (y, present):\n"
                           "  present = concat(past, x)\n"
                           "  y = onnx.Compress(present, present > 0)\n";

static fusec_status feed(fusec_model *stream, float value, float *y, size_t room) {
    fusec_tensor x = {"x", FUSEC_F32, 1, (int64_t[]){1}, &value, sizeof value};
    EXPECT(fusec_compile(stream, &x, 1) == FUSEC_OK);
    return fusec_run(stream, &x, 1, &(fusec_buffer){y, room * sizeof *y}, 1);
}

int main(void) {
    fusec_model *model = create_quick_model();
    EXPECT(fusec_load_bytes(model, text, strlen(text)) == FUSEC_OK);
    EXPECT(!fusec_stream(model) && strstr(fusec_error(model), "has no state"));
    EXPECT(fusec_reset(model) == FUSEC_BAD_CALL && fusec_truncate(NULL, 1) == FUSEC_BAD_CALL);
    EXPECT(fusec_set(model, "state", "past=present") == FUSEC_OK);
    fusec_model *stream = fusec_stream(model);
    fusec_destroy(model);
    EXPECT(fusec_input_count(stream) == 1 && fusec_output_count(stream) == 1);
    EXPECT(fusec_set(stream, "threads", "2") == FUSEC_BAD_CALL);

    float y[3];
    EXPECT(feed(stream, 5, y, 1) == FUSEC_OK && fusec_length(stream) == 1);
    EXPECT(feed(stream, 6, y, 1) == FUSEC_BAD_CALL && fusec_length(stream) == 1);
    EXPECT(feed(stream, 7, y, 3) == FUSEC_OK && y[0] == 5 && y[1] == 7);
    EXPECT(fusec_truncate(stream, 1) == FUSEC_OK);
    EXPECT(feed(stream, 8, y, 3) == FUSEC_OK && y[0] == 5 && y[1] == 8);
    EXPECT(fusec_reset(stream) == FUSEC_OK && fusec_length(stream) == 0);
    fusec_destroy(stream);
    return 0;
}
