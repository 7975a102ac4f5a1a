// Reads `.fuse` text: a header of its own, and then statements in the language of bodies.
#include "frontend/expand/expansion.h"

#include "frontend/readers/fields.h"
#include "frontend/strings/block.h"
#include "frontend/strings/strings.h"

#include <stdlib.h>
#include <string.h>

static ModelDim parse_dim(Parser *parser) {
    const Token *token = parser->token;
    if (token->kind == TOKEN_INTEGER && token->number.i >= 0)
        return (ModelDim){parser->token++->number.i, NULL};
    return (ModelDim){-1, accept_token(parser, "?") ? NULL : expect_name(parser)};
}

static ModelInput *parse_input(Parser *parser) {
    ModelInput *input = NEW(parser->ctx, ModelInput);
    input->is_optional = accept_token(parser, "optional");
    input->is_sequence = accept_token(parser, "seq");
    if (!accept_token(parser, "tensor")) {
        input->type =
            parser->token->kind == TOKEN_WORD ? find_type(parser->token->text) : TYPE_NONE;
        if (!input->type)
            fail_expecting(parser, "the type of an input, such as f32[batch, 512]");
        parser->token++;
    }
    input->rank = -1;
    if (accept_token(parser, "[")) {
        LIST(ModelDim) shape = {0};
        while (!accept_token(parser, "]")) {
            if (shape.count)
                expect_token(parser, ",");
            PUSH(parser->ctx, shape, parse_dim(parser));
        }
        input->rank = shape.count;
        input->shape = shape.items;
    }
    input->name = expect_name(parser);
    return input;
}

static void parse_graph_line(Parser *parser, ModelGraph *graph) {
    Map seen = {0};
    expect_token(parser, "graph");
    graph->name = expect_name(parser);
    expect_token(parser, "(");
    while (!accept_token(parser, ")")) {
        if (graph->inputs.count)
            expect_token(parser, ",");
        ModelInput *input = parse_input(parser);
        if (map_get_name(&seen, input->name))
            fail_at(parser->ctx, parser->token[-1].position, "two inputs have this name");
        map_put_name(parser->ctx, &seen, input->name, input);
        PUSH(parser->ctx, graph->inputs, input);
    }
    expect_token(parser, "->");
    expect_token(parser, "(");
    while (!accept_token(parser, ")")) {
        if (graph->outputs.count)
            expect_token(parser, ",");
        PUSH(parser->ctx, graph->outputs, expect_name(parser));
    }
}

static void parse_preamble(Parser *parser, Script *script) {
    if (!accept_token(parser, "fusec") || parser->token->kind != TOKEN_INTEGER)
        fail_expecting(parser, "the first line of a graph, 'fusec 1'");
    parser->token++;
    accept_kind(parser, TOKEN_NEWLINE);
    if (!accept_token(parser, "constants"))
        return;
    script->constants_path = parser->token->text;
    if (!accept_kind(parser, TOKEN_STRING))
        fail_expecting(parser, "the name of a file, in quotes");
    accept_kind(parser, TOKEN_NEWLINE);
}

// A copy with no byte order mark, in which every line ends in \n alone.
static const char *plain_text(Ctx *ctx, const char *path, const char *chars, size_t size) {
    if (memchr(chars, '\0', size))
        fail(ctx, "%s: this is UTF-16, or not text at all; save it as UTF-8", path);
    char *plain = allocate(ctx, size + 1, 1), *next = plain;
    for (size_t at = size >= 3 && memcmp(chars, "\xef\xbb\xbf", 3) == 0 ? 3 : 0; at < size; at++) {
        *next++ = chars[at] == '\r' ? '\n' : chars[at];
        at += chars[at] == '\r' && at + 1 < size && chars[at + 1] == '\n';
    }
    return plain;
}

// This comes before the lexer, which may not know a later version's tokens.
static void check_version(Ctx *ctx, const SourceExcerpt *source) {
    const char *at = source->chars + strspn(source->chars, " \t\n");
    while (*at == '#') {
        at += strcspn(at, "\n");
        at += strspn(at, " \t\n");
    }
    if (strncmp(at, "fusec", strlen("fusec")) != 0)
        return;
    at += strlen("fusec");
    char *end;
    long version = strtol(at, &end, 10);
    if (end != at && version != 1)
        fail(ctx, "%s: this is a graph of version %ld, and this fusec reads version 1 only",
             source->path, version);
}

static Model *parse_model(Ctx *ctx, const SourceExcerpt *source) {
    Script *script = NEW(ctx, Script);
    Model *model = NEW(ctx, Model);
    script->source = source;
    *model = (Model){.path = source->path, .graph = NEW(ctx, ModelGraph), .script = script};
    Parser parser = {.ctx = ctx, .token = read_tokens(ctx, source)};
    parse_preamble(&parser, script);
    script->graph_text = parser.token->position.at;
    parse_graph_line(&parser, model->graph);
    script->statements = parse_block(&parser);
    if (parser.token->kind != TOKEN_END)
        fail_expecting(&parser, "the end of the file; a graph's statements are indented");
    return model;
}

static Bytes read_constants(Ctx *ctx, const char *owner, const char *path) {
    Bytes bytes = read_file_beside(ctx, owner, path);
    size_t version_at = strcspn(CONSTANTS_MAGIC, "1");
    if (bytes.size < DATA_ALIGNMENT || memcmp(bytes.data, CONSTANTS_MAGIC, version_at) != 0)
        fail(ctx, "%s is not a file of constants", path);
    const char *version =
        copy_string(ctx, (const char *)bytes.data + version_at, DATA_ALIGNMENT - version_at);
    if (strcmp(version, "1\r\n") == 0)
        fail(ctx, "%s is a binary file, and its line ends were changed as if it were text", path);
    if (strcmp(version, "1\n") != 0)
        fail(ctx, "%s holds constants of version %ld, and this fusec reads version 1 only", path,
             strtol(version, NULL, 10));
    return bytes;
}

Model *read_graph_text(Ctx *ctx, const char *path, const char *chars, size_t size) {
    if (size > MAX_GRAPH_TEXT_BYTES)
        fail(ctx, "%s: a graph in text may have at most %d bytes", path, MAX_GRAPH_TEXT_BYTES);
    SourceExcerpt *source = NEW(ctx, SourceExcerpt);
    *source = (SourceExcerpt){copy_string(ctx, path, strlen(path)), 1,
                              plain_text(ctx, path, chars, size)};
    check_version(ctx, source);
    Model *model = parse_model(ctx, source);
    Script *script = model->script;
    if (script->constants_path) {
        enter_place(ctx, model->path);
        script->constants = read_constants(ctx, path, script->constants_path);
        leave_place(ctx);
    }
    return model;
}

Model *read_graph_text_again(Ctx *ctx, const Model *first) {
    Model *model = parse_model(ctx, first->script->source);
    model->script->constants = first->script->constants;
    return model;
}

// The bytes that `array` takes at the start of `room`, or SIZE_MAX if it is not all there.
static size_t stored_size(const Array *array, Bytes room) {
    int64_t count = array_count(array);
    if (array->type == TYPE_STRING)
        return fault_of_block(room, count) ? SIZE_MAX : block_bytes(room.data, count);
    return array_bytes(array) <= room.size ? array_bytes(array) : SIZE_MAX;
}

// stored(type, shape, offset)
static Value run_stored(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 3, 3);
    const Bytes *bytes = &in->model->script->constants;
    if (!bytes->data)
        reject(in, "this graph names no file of constants; `fusec dump -o FILE` writes one");
    const Value *values = arguments->values.items;
    Value sizes = as_list(in, values[1]);
    int64_t *shape = NEW_ARRAY(in->ctx, int64_t, sizes.count);
    for (int axis = 0; axis < sizes.count; axis++)
        shape[axis] = constant_integer(in, sizes.items[axis]);
    Array *array = new_array(in->ctx, expect_type(in, values[0]), sizes.count, shape);
    uint64_t offset = (uint64_t)constant_integer(in, values[2]);
    size_t size = offset % DATA_ALIGNMENT || offset > bytes->size
                      ? SIZE_MAX
                      : stored_size(array, (Bytes){bytes->data + offset, bytes->size - offset});
    if (size == SIZE_MAX)
        reject(in, "this constant does not lie in %s, at a multiple of %d bytes",
               in->model->script->constants_path, DATA_ALIGNMENT);
    if (array->type == TYPE_STRING)
        array->data = bytes->data + offset;
    else
        set_array_data(in->ctx, array, (Bytes){bytes->data + offset, size});
    return array_value(in, array);
}

static Value write_from(Interpreter *in, Value buffer, Expr *start, Value value) {
    Ctx *ctx = in->ctx;
    start = as_symbolic(in, start, NULL);
    Expr *room = subtract(ctx, buffer.node->shape[0], value.node->shape[0]);
    REQUIRE(in, is_within(ctx, start, offset_by(ctx, room, 1)), "%s cannot be written to %s there",
            describe_value(in, value), describe_value(in, buffer));
    add_write_from(in->graph, buffer.node, start, value.node);
    return buffer;
}

// write(buffer, leading indices, value)
static Value run_write(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 3, 3);
    Value buffer = arguments->values.items[0];
    if (buffer.kind != VALUE_TENSOR || buffer.node->kind != NODE_BUFFER || in_scalar_code(in))
        reject_value(in, "a buffer, outside scalar code", buffer);
    Value value = as_tensor(in, arguments->values.items[2], buffer.type);
    Exprs leading = as_indices(in, arguments->values.items[1]), shape = shape_of(buffer);
    if (value.type == buffer.type && leading.count == 1 && rank_of(value) == 1 && shape.count == 1)
        return write_from(in, buffer, leading.items[0], value);
    if (value.type != buffer.type || leading.count + rank_of(value) != shape.count)
        reject(in, "%s cannot be written to %s", describe_value(in, value),
               describe_value(in, buffer));
    for (int axis = 0; axis < leading.count; axis++)
        leading.items[axis] =
            wrap_index(in, as_symbolic(in, leading.items[axis], NULL), shape.items[axis]);
    Exprs rest = {shape.items + leading.count, rank_of(value), rank_of(value)};
    if (!leading.count && rank_of(value) == 1) // it may fill only the start
        REQUIRE(in, less_or_equal(in->ctx, value.node->shape[0], shape.items[0]),
                "%s cannot be written to %s", describe_value(in, value),
                describe_value(in, buffer));
    else
        value = conform_tensor(in, value, rest, "the value that is written");
    add_write(in->graph, buffer.node, leading.count, leading.items, value.node);
    return buffer;
}

// written_at("source.py:12")
static Value run_written_at(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 1, 1);
    in->graph->written_at = expect_string(in, arguments->values.items[0]);
    return none_value();
}

void bind_script_functions(Interpreter *in, Scope *scope) {
    bind_name(in, scope, "written_at",
              function_value(in, (Callable){"written_at", run_written_at, NULL, NULL}));
    bind_name(in, scope, "stored",
              function_value(in, (Callable){"stored", run_stored, NULL, NULL}));
    bind_name(in, scope, "write", function_value(in, (Callable){"write", run_write, NULL, NULL}));
    bind_block_function(in, scope);
}
