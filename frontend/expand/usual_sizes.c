// Guesses what an open axis of an input stands for. A wrong guess costs a little speed, no more.
#include "frontend/expand/input_sizes.h"

#include <strings.h>

static const UsualSize batch = {1, 8}, rows = {64, 1024}, tokens = {128, 512}, pixels = {320, 1024},
                       samples = {32000, 160000};

enum { LARGEST_ROW = 4096 }; // in elements; anything larger comes a few at a time

enum { MOST_COLOURS = 8, SHORTEST_SIDE = 8 };

// A map of many channels has about as many elements as a picture.
static UsualSize side_of_features(double channels) {
    UsualSize side = pixels;
    for (; channels > MOST_COLOURS && side.likely / 2 >= SHORTEST_SIDE; channels /= 4)
        side.likely /= 2;
    return side;
}

static int64_t fixed_size(const InputTensor *input, int axis) {
    return input->declared->rank < 0 ? -1 : input->declared->shape[axis].size;
}

static bool is_called_batch(const InputTensor *input, int axis) {
    const char *name = input->declared->rank < 0 ? NULL : input->declared->shape[axis].name;
    for (; name && *name; name++)
        if (strncasecmp(name, "batch", sizeof "batch" - 1) == 0)
            return true;
    return false;
}

UsualSize usual_size(const InputTensor *input, int axis) {
    int open_after_first = 0;
    double fixed_elements = 1;
    for (int other = 0; other < input->rank; other++) {
        open_after_first +=
            other > 0 && fixed_size(input, other) < 0 && !is_called_batch(input, other);
        fixed_elements *= fixed_size(input, other) < 0 ? 1 : (double)fixed_size(input, other);
    }
    if (axis == 0 || is_called_batch(input, axis))
        return open_after_first || fixed_elements > LARGEST_ROW ? batch : rows;
    if (open_after_first > 1 && input->rank == 4 && fixed_elements > MOST_COLOURS)
        return side_of_features(fixed_elements);
    if (open_after_first > 1 || (input->rank == 4 && axis == 3))
        return pixels;
    bool is_signal = is_float_type(input->type) && axis == input->rank - 1 && fixed_elements <= 2;
    return is_signal ? samples : tokens;
}
