// Blocks of strings through fusec.h.
#include "driver/fusec.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct {
    int64_t offsets[3];
    char bytes[16];
} Pair;

static const int64_t two = 2;

static fusec_model *load_doubler(void) {
    static const char text[] = "fusec 1\ngraph g(string[n] x) -> (y):\n  y = join_strings(x, x)\n";
    fusec_model *model = fusec_create();
    cr_assert_eq(fusec_set(model, "cache", "off"), FUSEC_OK);
    cr_assert_eq(fusec_load_bytes(model, text, strlen(text)), FUSEC_OK, "%s", fusec_error(model));
    return model;
}

Test(strings, go_to_the_callers_room_and_come_back_as_an_input) {
    fusec_model *model = load_doubler();
    Pair given = {{0, 1, 3}, "abc"}, result = {0};
    fusec_tensor input = {"x", FUSEC_STRING, 1, &two, &given, sizeof given};
    cr_assert_eq(fusec_compile(model, &input, 1), FUSEC_OK, "%s", fusec_error(model));
    cr_assert_geq(fusec_output(model, 0)->bytes, sizeof given.offsets + 6);
    cr_assert_eq(fusec_run(model, &input, 1, &(fusec_buffer){&result, 29}, 1), FUSEC_BAD_CALL);
    cr_assert_eq(fusec_run(model, &input, 1, &(fusec_buffer){&result, 30}, 1), FUSEC_OK);
    cr_assert_arr_eq(&result, (&(Pair){{0, 2, 6}, "aabcbc"}), sizeof result);

    cr_assert_eq(fusec_call(model, &input, 1, NULL, 0), FUSEC_OK);
    input.data = fusec_output(model, 0)->data;
    input.bytes = fusec_output(model, 0)->bytes;
    cr_assert_eq(fusec_call(model, &input, 1, NULL, 0), FUSEC_OK);
    cr_assert_eq(fusec_output(model, 0)->bytes, 36);
    cr_assert_arr_eq(fusec_output(model, 0)->data, (&(Pair){{0, 4, 12}, "aaaabcbcbcbc"}), 36);
    fusec_destroy(model);
}

Test(strings, unsound_offsets_are_refused_after_sound_ones) {
    static const Pair wrong[] = {{{1, 1, 3}, ""}, {{0, 2, 1}, ""}, {{0, 1, 17}, ""}};
    fusec_model *model = load_doubler();
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        fusec_tensor input = {"x", FUSEC_STRING, 1, &two, &(Pair){{0, 1, 16}, ""}, sizeof(Pair)};
        cr_assert_eq(fusec_call(model, &input, 1, NULL, 0), FUSEC_OK);
        input.data = &wrong[i];
        cr_assert_eq(fusec_call(model, &input, 1, NULL, 0), FUSEC_BAD_CALL);
        cr_assert(strstr(fusec_error(model), "offset"), "%s", fusec_error(model));
    }
    fusec_destroy(model);
}
