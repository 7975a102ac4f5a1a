// Gives the files after -i to the model's inputs: by name, or else in order.
#include "driver/cli/cli.h"
#include "driver/cli/npz.h"
#include "frontend/readers/tensor_files.h"
#include "frontend/readers/wrong_files.h"
#include "ir/base/pipes.h"

#include <string.h>
#include <unistd.h>

// A file, or a member of an archive.
typedef struct {
    const char *path;
    Bytes bytes;
} Data;

typedef struct {
    Ctx *ctx;
    fusec_model *model;
    Tensors tensors;
    LIST(Data) unnamed;
} Inputs;

ModelInput as_declared(const fusec_port *port) {
    return (ModelInput){.name = port->name,
                        .type = (Type)port->type,
                        .is_sequence = port->is_sequence,
                        .is_optional = port->is_optional};
}

static const char *tensor_name(Ctx *ctx, const fusec_port *port, int number) {
    return port->is_sequence ? sequence_item_name(ctx, port->name, number) : port->name;
}

int count_tensors_of(Ctx *ctx, const Tensors *tensors, const fusec_port *port) {
    int count = 0;
    for (int i = 0; i < tensors->count; i++)
        count += strcmp(tensors->items[i].name, tensor_name(ctx, port, count)) == 0;
    return count;
}

static void add_data(Ctx *ctx, Tensors *tensors, const fusec_port *port, Data data) {
    ModelInput declared = as_declared(port);
    Arrays arrays = parse_tensor_file(ctx, data.path, data.bytes, &declared);
    int next = count_tensors_of(ctx, tensors, port);
    FOR_EACH (Array, array, arrays)
        add_tensor(ctx, tensors, tensor_name(ctx, port, next++), array);
}

void add_input_file(Ctx *ctx, Tensors *tensors, const fusec_port *port, const char *path) {
    add_data(ctx, tensors, port, (Data){path, read_file(ctx, path)});
}

// The input that `word` begins with, as INPUT=FILE, or NULL. Either part may hold an equals sign.
static const fusec_port *named_port(fusec_model *model, const char *word) {
    for (int i = 0; i < fusec_input_count(model); i++) {
        const fusec_port *port = fusec_input(model, i);
        if (strncmp(word, port->name, strlen(port->name)) == 0 && word[strlen(port->name)] == '=')
            return port;
    }
    return NULL;
}

// If there is none, a stand-in, for which the library will list the right names.
static const fusec_port *port_called(const Inputs *inputs, const char *name) {
    for (int i = 0; i < fusec_input_count(inputs->model); i++)
        if (strcmp(fusec_input(inputs->model, i)->name, name) == 0)
            return fusec_input(inputs->model, i);
    return COPY_ARRAY(inputs->ctx, fusec_port, &(fusec_port){.name = name}, 1);
}

static NpzMembers members_of(Ctx *ctx, Data archive) {
    enter_place(ctx, archive.path);
    NpzMembers members = read_npz(ctx, archive.bytes);
    leave_place(ctx);
    return members;
}

static Data member_data(Ctx *ctx, Data archive, const NpzMember *member) {
    return (Data){format_string(ctx, "%s: array '%s'", archive.path, member->name), member->npy};
}

// numpy calls the arrays that were saved without a name arr_0, arr_1 and so on.
static bool is_unnamed(const char *name) {
    return strncmp(name, "arr_", 4) == 0 && name[4] && !name[4 + strspn(name + 4, "0123456789")];
}

static void add_archive(Inputs *inputs, Data archive) {
    Ctx *ctx = inputs->ctx;
    NpzMembers members = members_of(ctx, archive);
    FOR_EACH (NpzMember, member, members) {
        Data data = member_data(ctx, archive, member);
        bool is_input = named_port(inputs->model, format_string(ctx, "%s=", member->name));
        if (is_unnamed(member->name) && !is_input)
            PUSH(ctx, inputs->unnamed, data);
        else
            add_data(ctx, &inputs->tensors, port_called(inputs, member->name), data);
    }
}

// An input takes the array of its name. Failing that, it takes the only one, and a sequence all.
static void add_archive_to(Inputs *inputs, const fusec_port *port, Data archive) {
    Ctx *ctx = inputs->ctx;
    NpzMembers members = members_of(ctx, archive), chosen = {0};
    FOR_EACH (NpzMember, member, members)
        if (strcmp(member->name, port->name) == 0)
            PUSH(ctx, chosen, member);
    if (!chosen.count && members.count > 1 && !port->is_sequence)
        fail(ctx, "%s: none of its %d arrays is called '%s'", archive.path, members.count,
             port->name);
    chosen = chosen.count ? chosen : members;
    FOR_EACH (NpzMember, member, chosen)
        add_data(ctx, &inputs->tensors, port, member_data(ctx, archive, member));
}

// `word` is FILE or INPUT=FILE.
static void add_word(Inputs *inputs, const char *word) {
    Ctx *ctx = inputs->ctx;
    const fusec_port *port = named_port(inputs->model, word);
    if (!port && strchr(word, '=') && access(word, F_OK) != 0)
        port = port_called(inputs, copy_string(ctx, word, strcspn(word, "=")));
    const char *path = port ? word + strlen(port->name) + 1 : word;
    Data data = {path, read_file_or_pipe(ctx, path)};
    if (is_zip(data.bytes) && port)
        add_archive_to(inputs, port, data);
    else if (is_zip(data.bytes))
        add_archive(inputs, data);
    else if (port)
        add_data(ctx, &inputs->tensors, port, data);
    else
        PUSH(ctx, inputs->unnamed, data);
}

Tensors read_inputs(Ctx *ctx, fusec_model *model, const CommandLine *arguments) {
    Inputs inputs = {.ctx = ctx, .model = model};
    FOR_EACH (Flag, flag, arguments->flags)
        if (strcmp(flag->name, "input") == 0)
            add_word(&inputs, flag->value);
    for (int i = 0, next = 0; i < inputs.unnamed.count; i++) {
        Data data = inputs.unnamed.items[i];
        while (fusec_input(model, next) &&
               count_tensors_of(ctx, &inputs.tensors, fusec_input(model, next)))
            next++;
        if (!fusec_input(model, next))
            fail(ctx, "%s: the model has no input left for this file", data.path);
        add_data(ctx, &inputs.tensors, fusec_input(model, next++), data);
    }
    return inputs.tensors;
}

// Only an init net has fills to override, so only then is an archive worth reading twice.
static bool note_archive(Ctx *ctx, ReadOptions *reading, const char *path) {
    if (!reading->init || access(path, R_OK) != 0 || is_pipe(path))
        return false;
    Data data = {path, read_file(ctx, path)};
    NpzMembers members = is_zip(data.bytes) ? members_of(ctx, data) : (NpzMembers){0};
    FOR_EACH (NpzMember, member, members)
        PUSH(ctx, reading->supplied, member->name);
    reading->supplied_count += members.count;
    return members.count;
}

void note_input_files(Ctx *ctx, ReadOptions *reading, const CommandLine *arguments) {
    FOR_EACH (Flag, flag, arguments->flags) {
        if (strcmp(flag->name, "input") != 0 || note_archive(ctx, reading, flag->value))
            continue;
        reading->supplied_count++;
        PUSH(ctx, reading->supplied, copy_string(ctx, flag->value, strcspn(flag->value, "=")));
    }
}
