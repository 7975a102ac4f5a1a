// How generated C refuses a weights file that is another model's, or is damaged. Each run compares
// the header. A checksum takes too long for that, and the code has no variable of its own, so the
// workspace starts with notes of the weights that have passed.
#include "codegen/c/interface/interface.h"

#include <inttypes.h>

static void print_check_header(Text *text, const Output *output) {
    const char *prefix = output->prefix;
    int status = status_of(output, OTHER_WEIGHTS);
    print(text, "\n/* The header has 8 bytes of signature, 8 of version, and then the size and a "
                "hash. */\n");
    print(text, "static BASELINE int %s_check_header(const void *weights) {\n", prefix);
    text->indent++;
    print(text, "if (!weights || memcmp(weights, %s_header, 8) != 0)\n    return %d;\n", prefix,
          status);
    print(text, "if (memcmp(weights, %s_header, 16) != 0)\n    return %d;\n", prefix,
          status_of(output, NEWER_WEIGHTS));
    print(text, "return memcmp(weights, %s_header, %d) != 0 ? %d : 0;\n", prefix,
          WEIGHTS_HEADER_BYTES, status);
    text->indent--;
    print(text, "}\n");
}

static void print_header_test(Text *text, const Output *output) {
    print(text, "int status = %s_check_header(weights);\nif (status != 0)\n    return status;\n",
          output->prefix);
}

static void print_check_weights(Text *text, const Output *output) {
    print(text, "\nBASELINE int %s_check_weights(const void *weights) {\n", output->prefix);
    text->indent++;
    print_header_test(text, output);
    print_checksum_test(text, &output->weights, status_of(output, DAMAGED_WEIGHTS));
    text->indent--;
    print(text, "    return 0;\n}\n");
}

static void print_check_once(Text *text, const Output *output) {
    const uint8_t *header = output->weights.header;
    print(text,
          "\n/* The workspace starts with notes of the last weights that passed, each a hash of "
          "their\n"
          " * header and their address. It has room for several, as models may share it. */\n"
          "static BASELINE int %s_check_once(char *notes, const void *weights) {\n",
          output->prefix);
    text->indent++;
    print_header_test(text, output);
    print(text,
          "const uint64_t note = UINT64_C(0x%016" PRIx64 ") ^ (uintptr_t)weights;\n"
          "for (int at = 0; at < %d; at += 8)\n"
          "    if (memcmp(notes + at, &note, 8) == 0)\n"
          "        return 0;\n"
          "status = %s_check_weights(weights);\n"
          "if (status == 0) {\n"
          "    memmove(notes + 8, notes, %d - 8);\n"
          "    memcpy(notes, &note, 8);\n"
          "}\n"
          "return status;\n",
          hash_bytes(0, header, WEIGHTS_HEADER_BYTES), WEIGHTS_NOTES_BYTES, output->prefix,
          WEIGHTS_NOTES_BYTES);
    text->indent--;
    print(text, "}\n");
}

void print_weights_checks(Text *text, const Output *output) {
    print_check_header(text, output);
    print_check_weights(text, output);
    print_check_once(text, output);
}

void print_weights_test(Text *text, const Output *output) {
    print(text,
          "int status = %s_check_once((char *)workspace, weights);\n"
          "if (status != 0)\n    return status;\n"
          "workspace = (char *)workspace + %d; /* past the notes */\n",
          output->prefix, WEIGHTS_NOTES_BYTES);
}
