/* A program that runs the model once on files:
 *
 *     ./program INPUT... OUTPUT... [DIMENSION=N]... [--weights FILE]
 *
 * A file holds just a tensor's elements, in this processor's byte order, unless its name ends in
 * .npy. */
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(_WIN32)
#include <fcntl.h>
#include <io.h>
#define FOLDER_ENDS "/\\:"
#define BINARY(stream) (_setmode(_fileno(stream), _O_BINARY), stream)
#else
#define FOLDER_ENDS "/"
#define BINARY(stream) stream
#endif
#if defined(_MSC_VER) /* whose headers call fopen and sprintf deprecated */
#pragma warning(disable : 4996)
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
#endif
#endif

#ifndef BASELINE
#define BASELINE
#define AFTER_CHECK
#endif

struct tensor {
    const char *name;
    char kind; /* as NumPy has it */
    int element_size, rank;
    size_t most_bytes;
};

struct dimension {
    const char *name;
    long long lowest, highest;
};

struct program {
    int inputs, tensors, dims;
    size_t workspace_bytes, weights_bytes;
    const char *weights_file; /* NULL if the weights are compiled in */
    int (*supported)(void);
    const char *(*error)(int status);
    /* NULL unless a tensor holds strings, and so has the kind 'U'. */
    void *(*read_strings)(const char *path, int tensor, const int64_t *dims);
    void (*write_strings)(const char *path, int tensor, const int64_t *dims, const void *block);
};

/* These describe the model, and follow `main`. */
extern const struct program program_facts;
extern const struct tensor program_tensors[];
extern const struct dimension program_dimensions[]; /* those to be given, then a NULL name */
void program_shape(int tensor, const int64_t *dims, int64_t *shape);
int program_call(void *workspace, int64_t *dims, const void *weights, void **tensors);

enum { FAILED = 1, WRONG_USAGE = 2, MOST_AXES = 32, NPY_START = 10, NPY_ROOM = 1024 };

static void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

#define QUIT(status, ...) (complain(__VA_ARGS__), exit(status))

/* Zeroed memory, aligned to 64, that lasts until the program ends. */
static void *allocate(size_t bytes) {
    static void *newest; /* each block points to the one before, so none counts as leaked */
    void **block = calloc(1, sizeof *block + 64 + bytes);
    if (!block)
        QUIT(FAILED, "out of memory");
    *block = newest;
    newest = block;
    return (char *)(block + 1) + (64 - (uintptr_t)(block + 1) % 64);
}

static int is_npy(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && strcmp(ending, ".npy") == 0;
}

/* Returns the elements of a tensor, and prints the fields that follow its type in a .npy file. */
static size_t describe_shape(int number, const int64_t *dims, char *fields) {
    const struct tensor *tensor = &program_tensors[number];
    int64_t shape[MOST_AXES] = {0};
    size_t count = 1;
    program_shape(number, dims, shape);
    fields += sprintf(fields, "', 'fortran_order': False, 'shape': (");
    for (int axis = 0; axis < tensor->rank; axis++) {
        count *= (size_t)shape[axis];
        fields += sprintf(fields, "%s%lld", axis ? ", " : "", (long long)shape[axis]);
    }
    sprintf(fields, "%s)", tensor->rank == 1 ? "," : "");
    return count;
}

/* Returns the bytes of a tensor of numbers, and prints all its fields. */
static size_t describe(int number, const int64_t *dims, char *fields) {
    const struct tensor *tensor = &program_tensors[number];
    fields += sprintf(fields, "{'descr': '%c%c%d", tensor->element_size == 1 ? '|' : '<',
                      tensor->kind, tensor->element_size);
    return describe_shape(number, dims, fields) * (size_t)tensor->element_size;
}

static int is_big_endian(void) {
    const uint16_t one = 1;
    return !*(const unsigned char *)&one;
}

static void swap_bytes(const struct tensor *tensor, void *data, size_t bytes) {
    size_t size = (size_t)tensor->element_size / (tensor->kind == 'c' ? 2 : 1);
    unsigned char *at = data;
    for (size_t i = 0; i < bytes; i++) {
        size_t mirror = i ^ (size - 1);
        unsigned char byte = at[i];
        if (i < mirror) {
            at[i] = at[mirror];
            at[mirror] = byte;
        }
    }
}

static int starts_alike(const char *text, const char *start) {
    for (;; text++, start++) {
        text += strspn(text, " ");
        start += strspn(start, " ");
        if (!*start || *text != *start)
            return !*start;
    }
}

static char *read_npy_fields(FILE *file, const char *path) {
    unsigned char start[NPY_START];
    if (fread(start, 1, NPY_START, file) != NPY_START || memcmp(start, "\223NUMPY\1", 7) != 0)
        QUIT(FAILED, "%s: not a .npy file of version 1", path);
    size_t length = start[8] + (size_t)start[9] * 256;
    char *found = allocate(length + 1);
    if (fread(found, 1, length, file) != length)
        QUIT(FAILED, "%s: the file is cut short in its header", path);
    return found;
}

/* Returns whether the elements are big-endian. */
static int match_npy_fields(const char *path, char *found, const char *fields) {
    char *order = strchr(found, '>');
    if (order)
        *order = '<';
    if (!starts_alike(found, fields))
        QUIT(FAILED, "%s: holds %.*s}, but the model takes %s}", path, (int)strcspn(found, "}\n"),
             found, fields);
    return order != NULL;
}

/* `fields` is NULL for a raw file. */
static void *read_data(const char *path, const struct tensor *tensor, size_t bytes,
                       const char *fields) {
    FILE *file = fopen(path, "rb");
    if (!file)
        QUIT(FAILED, "%s: %s", path, strerror(errno));
    int needs_swap =
        fields && match_npy_fields(path, read_npy_fields(file, path), fields) != is_big_endian();
    void *data = allocate(bytes);
    int is_short = fread(data, 1, bytes, file) != bytes, is_long = !is_short && getc(file) != EOF;
    if (ferror(file))
        QUIT(FAILED, "%s: %s", path, strerror(errno));
    if (is_short || is_long)
        QUIT(FAILED, "%s: too %s for %s, which has %llu bytes", path, is_short ? "short" : "long",
             tensor->name, (unsigned long long)bytes);
    fclose(file);
    if (needs_swap)
        swap_bytes(tensor, data, bytes);
    return data;
}

static int starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* Opening a descriptor's name anew must not empty the file behind it. */
static FILE *open_output(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0)
        return BINARY(stdout);
    int is_descriptor = starts_with(path, "/dev/fd/") || starts_with(path, "/proc/") ||
                        strcmp(path, "/dev/stderr") == 0;
    return fopen(path, is_descriptor ? "ab" : "wb");
}

static void write_data(const char *path, const void *data, size_t bytes, const char *fields) {
    FILE *file = open_output(path);
    if (!file)
        QUIT(FAILED, "%s: %s", path, strerror(errno));
    if (fields) {
        int length = (int)(NPY_START + strlen(fields) + 2 + 63) / 64 * 64 - NPY_START;
        fprintf(file, "\223NUMPY\1%c%c%c%s}%*s", 0, length % 256, length / 256, fields,
                length - (int)strlen(fields) - 1, "\n");
    }
    if (fwrite(data, 1, bytes, file) != bytes ||
        (file == stdout ? fflush(file) : fclose(file)) != 0)
        QUIT(FAILED, "%s: %s", path, strerror(errno));
}

/* Returns whether `argument` is NAME=N for one of the model's dimensions. */
static int set_dimension(const char *argument, int64_t *dims) {
    for (int i = 0; program_dimensions[i].name; i++) {
        const struct dimension *dim = &program_dimensions[i];
        size_t length = strlen(dim->name);
        if (strncmp(argument, dim->name, length) != 0 || argument[length] != '=')
            continue;
        char *end;
        dims[i] = strtoll(argument + length + 1, &end, 10);
        if (*end || !argument[length + 1] || dims[i] < dim->lowest || dims[i] > dim->highest)
            QUIT(FAILED, "%s: %s must be a number from %lld to %lld", argument, dim->name,
                 dim->lowest, dim->highest);
        return 1;
    }
    return 0;
}

static void print_usage(FILE *stream, const char *command) {
    fprintf(stream, "usage: %s", command);
    for (int i = 0; i < program_facts.tensors; i++)
        fprintf(stream, " <%s %s>", i < program_facts.inputs ? "input" : "output",
                program_tensors[i].name);
    for (const struct dimension *dim = program_dimensions; dim->name; dim++)
        fprintf(stream, " %s=<%lld..%lld>", dim->name, dim->lowest, dim->highest);
    fprintf(stream, "%s\nEach file is a .npy, or else holds just the elements.\n",
            program_facts.weights_file ? " [--weights FILE]" : "");
}

/* Unless told otherwise, the weights are beside the program. */
static void *read_weights(const char *path, const char *command) {
    if (!path) {
        int folder = (int)strlen(command);
        while (folder && !strchr(FOLDER_ENDS, command[folder - 1]))
            folder--;
        char *beside = allocate(strlen(command) + strlen(program_facts.weights_file) + 1);
        sprintf(beside, "%.*s%s", folder, command, program_facts.weights_file);
        path = beside;
    }
    const struct tensor weights = {"the weights file", 'u', 1, 1, program_facts.weights_bytes};
    return read_data(path, &weights, program_facts.weights_bytes, NULL);
}

static void run_on_files(char **paths, int64_t *dims, const void *weights) {
    void **tensors = allocate((size_t)program_facts.tensors * sizeof *tensors);
    char fields[NPY_ROOM];
    for (int i = 0; i < program_facts.inputs; i++) {
        size_t bytes = describe(i, dims, fields);
        tensors[i] =
            program_tensors[i].kind == 'U'
                ? program_facts.read_strings(paths[i], i, dims)
                : read_data(paths[i], &program_tensors[i], bytes, is_npy(paths[i]) ? fields : NULL);
    }
    for (int i = program_facts.inputs; i < program_facts.tensors; i++)
        tensors[i] = allocate(program_tensors[i].most_bytes);
    int status = program_call(allocate(program_facts.workspace_bytes), dims, weights, tensors);
    if (status != 0)
        QUIT(FAILED, "%s", program_facts.error(status));
    for (int i = program_facts.inputs; i < program_facts.tensors; i++) {
        if (program_tensors[i].kind == 'U') {
            program_facts.write_strings(paths[i], i, dims, tensors[i]);
            continue;
        }
        size_t bytes = describe(i, dims, fields);
        if (is_npy(paths[i]) && is_big_endian())
            swap_bytes(&program_tensors[i], tensors[i], bytes);
        write_data(paths[i], tensors[i], bytes, is_npy(paths[i]) ? fields : NULL);
    }
}

static AFTER_CHECK int run_command(int argc, char **argv) {
    char **paths = allocate((size_t)argc * sizeof *paths);
    int64_t *dims = allocate((size_t)program_facts.dims * sizeof *dims);
    const char *weights = NULL;
    int files = 0, lacks_dimension = 0;
    for (int i = 0; program_dimensions[i].name; i++)
        dims[i] = -1;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0) {
            print_usage(stdout, argv[0]);
            return 0;
        }
        if (program_facts.weights_file && strcmp(argv[i], "--weights") == 0 && i + 1 < argc)
            weights = argv[++i];
        else if (!set_dimension(argv[i], dims))
            paths[files++] = argv[i];
    }
    for (int i = 0; program_dimensions[i].name; i++)
        lacks_dimension |= dims[i] < 0;
    if (files != program_facts.tensors || lacks_dimension) {
        print_usage(stderr, argv[0]);
        return WRONG_USAGE;
    }
    run_on_files(paths, dims, program_facts.weights_file ? read_weights(weights, argv[0]) : NULL);
    return 0;
}

BASELINE int main(int argc, char **argv) {
    if (program_facts.supported())
        return run_command(argc, argv);
    fputs("this processor cannot run the model; compile it for another --target\n", stderr);
    return FAILED;
}
