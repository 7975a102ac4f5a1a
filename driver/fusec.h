/* fusec as a library: load a model, compile it for this CPU, and run it on your own buffers.
 *
 * The library never prints or exits, and its models work on after a fork. A call that fails leaves
 * the model usable. One thread at a time may use a handle; fusec_share makes one for another
 * thread. */
#ifndef FUSEC_H
#define FUSEC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

typedef struct fusec_model fusec_model;
struct fusec_parallel; /* in fusec_pool.h */

typedef enum {
    FUSEC_OK,
    FUSEC_BAD_CALL,   /* a null pointer, an unknown option, a tensor that does not fit the model */
    FUSEC_FAILED,     /* the model, a schema or a file could not be read, compiled or written */
    FUSEC_BAD_DATA,   /* the run stopped at a check, such as an index that is out of range */
    FUSEC_INTERRUPTED /* see fusec_set_interrupt */
} fusec_status;

/* An element narrower than a byte takes a whole one, in its low bits. A bool is 0 or 1.
 *
 * A tensor of N strings is one block: N + 1 offsets of type int64_t, the first 0, and then the
 * bytes of all the strings, with no terminators. String i is those from offset i up to offset i
 * + 1. */
/* clang-format off */
typedef enum {
    FUSEC_UNKNOWN, FUSEC_BOOL,
    FUSEC_I8, FUSEC_I16, FUSEC_I32, FUSEC_I64, FUSEC_U8, FUSEC_U16, FUSEC_U32, FUSEC_U64,
    FUSEC_F32, FUSEC_F64, FUSEC_F16, FUSEC_BF16,
    FUSEC_F8E4M3FN, FUSEC_F8E4M3FNUZ, FUSEC_F8E5M2, FUSEC_F8E5M2FNUZ, FUSEC_F8E8M0, FUSEC_F4E2M1,
    FUSEC_I4, FUSEC_U4, FUSEC_I2, FUSEC_U2, FUSEC_C64, FUSEC_C128, FUSEC_F6E2M3, FUSEC_F6E3M2,
    FUSEC_STRING
} fusec_type;
/* clang-format on */

/* A tensor of yours: dense, row-major, and aligned for its element. */
typedef struct {
    const char *name; /* NULL for an input that stands in the model's order */
    fusec_type type;
    int rank;
    const int64_t *shape;
    const void *data;
    size_t bytes;
} fusec_tensor;

/* Room for an output. It must not overlap another, or an input. */
typedef struct {
    void *data;
    size_t bytes;
} fusec_buffer;

/* What each column stands for, in a tensor that the model declares as a map or a list of maps. */
typedef struct {
    int count; /* 0 if they are not known */
    const int64_t *numbers;
    const char *const *names; /* in place of `numbers`, unless it is NULL */
} fusec_labels;

/* What is known of an input or an output. Later versions may add fields at the end. */
typedef struct {
    const char *name;
    fusec_type type;
    int rank;                     /* -1 if it is not known */
    const int64_t *shape;         /* -1 for a size that is not known */
    const char *const *dim_names; /* for each axis a name, or NULL */
    size_t bytes;                 /* of an output that is compiled: the room that it needs */
    int is_sequence, is_optional; /* a sequence "x" is passed as the tensors "x_0", "x_1", ... */
    const fusec_labels *labels;   /* of such a port, until it is compiled; otherwise NULL */
    const void *data;             /* of an output, after a run */
} fusec_port;

const char *fusec_version(void);
const char *fusec_type_name(fusec_type type); /* such as "f32"; NULL if there is no such type */

/* Handles. The first two return NULL if memory runs out. A shared handle uses the same code and
 * weights, and may outlive the first; while there are several, the model cannot be changed. */
fusec_model *fusec_create(void);
fusec_model *fusec_share(fusec_model *model);
void fusec_destroy(fusec_model *model);
const char *fusec_error(const fusec_model *model); /* why the last call that failed did so */

/* Options are the command line's flags without their dashes: ("dim", "seq=1..512"). */
fusec_status fusec_set(fusec_model *model, const char *option, const char *value);
fusec_status fusec_add_schema(fusec_model *model, const char *yaml);
fusec_status fusec_bind(fusec_model *model, const fusec_tensor *input); /* as a constant, copied */

/* Runs this handle's threads through your own parallel-for. NULL goes back to fusec's pool. */
fusec_status fusec_set_parallel(fusec_model *model, const struct fusec_parallel *parallel);

/* While this handle loads or compiles, it asks `is_wanted(state)` often, on the calling thread, and
 * gives up if that is not 0. The function must not use the library. NULL asks nothing. */
void fusec_set_interrupt(fusec_model *model, int (*is_wanted)(void *state), void *state);

/* Loading. The bytes are ONNX, .fuse text or what the option "from" names. Neither they nor any
 * file are needed afterwards. Set "from" and "init" first. */
fusec_status fusec_load_file(fusec_model *model, const char *path);
fusec_status fusec_load_bytes(fusec_model *model, const void *bytes, size_t size);

/* Copies bytes that are from now on read in place of the file `path`: a model, its data or a
 * schema. */
fusec_status fusec_add_file(fusec_model *model, const char *path, const void *bytes, size_t size);

/* The paths of the files that hold the loaded model and its weights, from 0; then NULL. */
const char *fusec_file(fusec_model *model, int index);

/* The size of such a file as it was loaded. Its contents go to `buffer`, if there is room. */
size_t fusec_copy_file(fusec_model *model, int index, void *buffer, size_t room);

/* Or building, each node after the values that it reads. Everything is copied. */
typedef enum {
    FUSEC_ATTRIBUTE_INT,    /* int64_t */
    FUSEC_ATTRIBUTE_FLOAT,  /* double */
    FUSEC_ATTRIBUTE_STRING, /* const char * */
    FUSEC_ATTRIBUTE_INTS,
    FUSEC_ATTRIBUTE_FLOATS,
    FUSEC_ATTRIBUTE_STRINGS,
    FUSEC_ATTRIBUTE_TENSOR /* fusec_tensor */
} fusec_attribute_kind;

typedef struct {
    const char *name;
    fusec_attribute_kind kind;
    const void *values; /* an array of the type that the kind names */
    int count;          /* 1 unless it is a list */
} fusec_attribute;

typedef struct {
    const char *op; /* such as "onnx.Conv" */
    int version;    /* of the dialect; 0 for the newest */
    const char *const *inputs;
    int input_count; /* an input that is left out is "" */
    const char *const *outputs;
    int output_count;
    const fusec_attribute *attributes;
    int attribute_count;
} fusec_node;

/* A size of -1 is open, and takes its name from `dim_names` unless that is NULL. */
fusec_status fusec_add_input(fusec_model *model, const char *name, fusec_type type, int rank,
                             const int64_t *shape, const char *const *dim_names);
fusec_status fusec_add_constant(fusec_model *model, const fusec_tensor *constant);
fusec_status fusec_add_node(fusec_model *model, const fusec_node *node);
fusec_status fusec_add_output(fusec_model *model, const char *name);

/* Inputs are as the model declares them. So are outputs at first; after fusec_compile or fusec_run
 * they are as those inputs make them. A port lasts until the next call that returns a status. */
int fusec_input_count(fusec_model *model);
int fusec_output_count(fusec_model *model);
const fusec_port *fusec_input(fusec_model *model, int index); /* NULL if there is none */
const fusec_port *fusec_output(fusec_model *model, int index);

/* Compiles for these inputs, unless code that takes them is at hand. With no inputs (NULL), the
 * model and the options must fix or bound every dimension. Each output's `bytes` is then enough for
 * fusec_run; where only the data can tell, the model is run to find out. */
fusec_status fusec_compile(fusec_model *model, const fusec_tensor *inputs, int input_count);

/* Compiles if need be, and runs into your buffers. A call that needs no other code, and no more
 * memory than an earlier one, allocates nothing. */
fusec_status fusec_run(fusec_model *model, const fusec_tensor *inputs, int input_count,
                       const fusec_buffer *outputs, int output_count);

/* Likewise, but the library owns the outputs: fusec_output gives each one's shape and `data`, which
 * last until the handle's next run and may be its inputs. `rooms` may be NULL. Otherwise an output
 * may be written to the room of its number, if its shape is known beforehand and it fits. */
fusec_status fusec_call(fusec_model *model, const fusec_tensor *inputs, int input_count,
                        const fusec_buffer *rooms, int room_count);

/* As fusec_compile, but never runs the model. It tells the shapes that fusec_call can use rooms
 * for. */
fusec_status fusec_prepare(fusec_model *model, const fusec_tensor *inputs, int input_count);

/* A stream is a shared handle with a state of its own: the pairs of the option "state", and the
 * model's variables. Its calls neither take nor give those tensors, and one that fails leaves them
 * as they were. If this gives NULL, fusec_error(model) says why. */
fusec_model *fusec_stream(fusec_model *model);
fusec_status fusec_reset(fusec_model *stream);                    /* to empty, or to zeros */
fusec_status fusec_truncate(fusec_model *stream, int64_t length); /* keeps its first rows */
int64_t fusec_length(const fusec_model *stream); /* the rows of the longest tensor that grows */

/* Writes PATH.c, PATH.h and what goes with them, as `fusec compile` does. */
fusec_status fusec_emit_c(fusec_model *model, const char *path, const char **summary);

/* Prints a stage as `fusec dump` does, to the file `path` unless that is NULL. The stage
 * "after:fuse" is `--after fuse`, and the format is "text", "dot" or "html". In both functions the
 * last argument may be NULL; the text lasts until the next call of either. */
fusec_status fusec_dump(fusec_model *model, const char *stage, const char *format, const char *path,
                        const char **text);

/* Gives the page of an op such as "onnx.Add", in Markdown, or for NULL the names of all ops, one a
 * line. It needs no model, and sees the handle's schemas. The text lasts as that of fusec_dump. */
fusec_status fusec_describe_op(fusec_model *model, const char *op, const char **text);

/* Fails, naming them all, if the model needs ops that have no schema. It compiles nothing. */
fusec_status fusec_check_ops(fusec_model *model);

/* What an ONNX file says of itself: its "producer", "domain", "version", "description",
 * "graph_name" or "graph_description". NULL if it does not say. */
const char *fusec_about(fusec_model *model, const char *field);

/* The keys of the metadata that its author added, from 0; then NULL. `value` may be NULL. */
const char *fusec_property(fusec_model *model, int index, const char **value);

/* The inputs that the file gives a value, from 0; then NULL. Each is a constant, unless the option
 * "shape" or fusec_bind names it before the model is loaded. */
const fusec_port *fusec_defaulted_input(fusec_model *model, int index);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
