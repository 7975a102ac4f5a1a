// Compiles a model in this process and runs it. fusec_load_file would take an ONNX file instead.
#include <fusec.h>

#include <stdio.h>
#include <string.h>

static const char graph[] = "fusec 1\n"
                            "graph hypotenuse(f32[n] a, f32[n] b) -> (c):\n"
                            "  c = sqrt(a * a + b * b)\n";

int main(void) {
    const float a[] = {3, 5, 8}, b[] = {4, 12, 15};
    const int64_t shape[] = {3};
    float c[3];
    const fusec_tensor inputs[] = {{"a", FUSEC_F32, 1, shape, a, sizeof a},
                                   {"b", FUSEC_F32, 1, shape, b, sizeof b}};
    const fusec_buffer output = {c, sizeof c};

    fusec_model *model = fusec_create();
    fusec_status status = fusec_load_bytes(model, graph, strlen(graph));
    if (status == FUSEC_OK)
        status = fusec_run(model, inputs, 2, &output, 1); // the first call compiles
    if (status == FUSEC_OK)
        printf("%g %g %g\n", c[0], c[1], c[2]);
    else
        fprintf(stderr, "%s\n", fusec_error(model));
    fusec_destroy(model);
    return status != FUSEC_OK;
}
