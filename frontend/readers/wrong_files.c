// Files that are mistaken for a model or a tensor: what each is, and what to do with it.
#define _GNU_SOURCE // for memmem
#include "frontend/readers/wrong_files.h"

#include <string.h>

enum { TEXT_SAMPLE_BYTES = 256, ZIP_NAME_LENGTH_AT = 26, ZIP_NAME_AT = 30 };

typedef struct {
    size_t offset;
    const char *magic, *explanation;
} FileMagic;

static const FileMagic wrappers[] = {
    {0, "version https://git-lfs", "this is only a Git LFS pointer; run `git lfs pull`"},
    {0, "\x1f\x8b", "this is compressed with gzip; unpack it with gunzip, or tar xf if a .tar.gz"},
    {0, "BZh9", "this is compressed with bzip2; unpack it with bunzip2"},
    {0, "\3757zXZ", "this is compressed with xz; unpack it with unxz"},
    {0, "\x28\xb5\x2f\xfd", "this is compressed with Zstandard; unpack it with unzstd"},
};

#define FREEZE(loading)                                                                            \
    "; freeze it with\n  python -c \"import tensorflow as tf; from tensorflow.python.framework."   \
    "convert_to_constants import convert_variables_to_constants_v2 as freeze; " loading            \
    "; tf.io.write_graph(freeze(f, lower_control_flow=False).graph, '.', 'OUT.pb', False)\""

#define FREEZE_KERAS                                                                               \
    FREEZE("import keras; m = keras.saving.load_model('IN', compile=False); "                      \
           "f = tf.function(lambda *x: m(list(x) if x[1:] else x[0])).get_concrete_function("      \
           "*[tf.TensorSpec(x.shape, x.dtype, x.name) for x in m.inputs])")

const char saved_model_explanation[] = "this is a TensorFlow SavedModel" FREEZE(
    "m = tf.saved_model.load('FOLDER'); f = m.signatures['serving_default']");

static const char checkpoint_explanation[] =
    "this is a PyTorch checkpoint, which holds no graph; load it into its module, and export that "
    "with\n  torch.export.save(torch.export.export(module.eval(), (example_input,)), 'OUT.pt2')";

static const FileMagic foreign_files[] = {
    {4, "ORTM", "this is ONNX Runtime's .ort format; give the .onnx file that it was made from"},
    {0, "\x93NUMPY", "this is a numpy .npy array, not a model; give it as an input, after -i"},
    {0, "\x89HDF", "this is an HDF5 file, as Keras saves" FREEZE_KERAS},
    {0, "\x80\x02\x8a\x0a\x6c\xfc\x9c\x46", checkpoint_explanation}, // before PyTorch 1.6
    {0, "GGUF", "this is a GGUF file, which holds no graph; export the model to ONNX"},
};

static bool has_at(Bytes bytes, size_t offset, const char *magic) {
    return bytes.size >= offset + strlen(magic) &&
           memcmp(bytes.data + offset, magic, strlen(magic)) == 0;
}

static const char *match(Bytes bytes, const FileMagic *signatures, int count) {
    for (int i = 0; i < count; i++)
        if (has_at(bytes, signatures[i].offset, signatures[i].magic))
            return signatures[i].explanation;
    return NULL;
}

static Bytes sample_of(Bytes bytes) {
    return (Bytes){bytes.data, bytes.size < TEXT_SAMPLE_BYTES ? bytes.size : TEXT_SAMPLE_BYTES};
}

static bool is_blank(uint8_t byte) {
    return byte && strchr(" \t\r\n", byte);
}

// A binary message has lengths and tags that are control characters.
bool is_text(Bytes bytes) {
    Bytes sample = sample_of(bytes);
    for (size_t at = 0; at < sample.size; at++)
        if (sample.data[at] < ' ' && !is_blank(sample.data[at]))
            return false;
    return true;
}

static bool sample_contains(Bytes bytes, const char *word) {
    return memmem(bytes.data, sample_of(bytes).size, word, strlen(word));
}

// After any byte order mark and blanks; 0 if the bytes are not text.
static char first_character(Bytes bytes) {
    size_t at = has_at(bytes, 0, "\xef\xbb\xbf") ? 3 : 0;
    while (at < bytes.size && is_blank(bytes.data[at]))
        at++;
    return (char)(at < bytes.size && is_text(bytes) ? bytes.data[at] : 0);
}

// ONNX's own text opens with `<` too.
static bool is_web_page(Bytes bytes) {
    static const char *const tags[] = {"<!", "<html", "<HTML", "<head", "<HEAD", "<?xml", "</"};
    bool has_tag = false;
    for (int i = 0; i < COUNT(tags); i++)
        has_tag |= sample_contains(bytes, tags[i]);
    return has_tag && first_character(bytes) == '<';
}

bool is_zip(Bytes bytes) {
    return has_at(bytes, 0, "PK\3\4") || has_at(bytes, 0, "PK\5\6"); // the second has no members
}

static bool first_member_ends_with(Bytes bytes, const char *ending) {
    if (!is_zip(bytes) || bytes.size < ZIP_NAME_AT)
        return false;
    size_t length = bytes.data[ZIP_NAME_LENGTH_AT] + 256U * bytes.data[ZIP_NAME_LENGTH_AT + 1];
    return length >= strlen(ending) && has_at(bytes, ZIP_NAME_AT + length - strlen(ending), ending);
}

static bool tail_contains(Bytes bytes, const char *text) {
    size_t length = bytes.size < PROGRAM_TAIL_BYTES ? bytes.size : PROGRAM_TAIL_BYTES;
    return length && memmem(bytes.data + bytes.size - length, length, text, strlen(text));
}

// A zip archive ends with the names of its members, and PyTorch writes this one after the weights.
bool ends_as_torch_program(Bytes bytes) {
    return tail_contains(bytes, "/archive_format");
}

const char *explain_stand_in(Bytes bytes) {
    if (!bytes.size)
        return "the file is empty; download or write it again";
    if (is_web_page(bytes))
        return "this is a web page (HTML or XML); download the file itself, by its raw link";
    return match(bytes, wrappers, COUNT(wrappers));
}

const char *explain_wrong_model(Bytes bytes) {
    if (first_member_ends_with(bytes, "/data.pkl"))
        return checkpoint_explanation;
    if (is_zip(bytes) && !tail_contains(bytes, "PK\5\6")) // the record that ends an archive
        return "this zip archive is cut short; download or write it again";
    if (is_zip(bytes) && ends_as_torch_program(bytes))
        return "this is a PyTorch program; only the command and Python's fusec.load read one, "
               "from a file whose name ends in .pt2";
    if (first_member_ends_with(bytes, "metadata.json") && sample_contains(bytes, "keras_version"))
        return "this is a Keras model" FREEZE_KERAS;
    if (first_member_ends_with(bytes, ".npy"))
        return "this is a numpy .npz archive of arrays, not a model. Inputs go after -i; if it "
               "holds "
               "weights, export the model to ONNX";
    if (is_zip(bytes))
        return "this is a zip archive; unzip it if it holds a model, or export to ONNX if PyTorch "
               "saved it";
    const char *explanation = explain_stand_in(bytes);
    return explanation ? explanation : match(bytes, foreign_files, COUNT(foreign_files));
}

#define CONVERT_FROM(format)                                                                       \
    "; convert it with\n  python -c \"import onnx; onnx.save(onnx.load('IN', '" format             \
    "'), 'OUT.onnx')\""

const char *explain_onnx_as_text(Bytes bytes) {
    if (!is_text(bytes))
        return NULL;
    if (first_character(bytes) == '{')
        return sample_contains(bytes, "\"ir_version\"") || sample_contains(bytes, "\"irVersion\"")
                   ? "this is ONNX as JSON" CONVERT_FROM("json")
                   : "this is JSON, and not a model; give the .onnx file";
    if (first_character(bytes) == '<' || sample_contains(bytes, "=>"))
        return "this is ONNX in its own text syntax" CONVERT_FROM("onnxtxt");
    if (sample_contains(bytes, "ir_version"))
        return "this is ONNX in protobuf's text form" CONVERT_FROM("textproto");
    return NULL;
}
