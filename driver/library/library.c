// The public library: handles, options, and the ways out that do not run the model.
#include "driver/library/library.h"

#include "driver/inspect/dump.h"
#include "driver/library/forks.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *fusec_version(void) {
    return FUSEC_VERSION_STRING;
}

const char *fusec_type_name(fusec_type type) {
    return type > FUSEC_UNKNOWN && (int)type < TYPE_COUNT ? type_name((Type)type) : NULL;
}

const char *fusec_error(const fusec_model *model) {
    return model ? model->message : "the model is a null pointer";
}

fusec_status refuse(fusec_model *model, fusec_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (model)
        vsnprintf(model->message, sizeof model->message, format, arguments);
    va_end(arguments);
    return status;
}

typedef struct {
    fusec_model *model;
    ModelTask work;
    void *argument;
} Task;

static void run_task(Ctx *ctx, void *argument) {
    const Task *task = argument;
    task->work(ctx, task->model, task->argument);
}

static fusec_status attempt_in(Ctx *ctx, Task task) {
    static const fusec_status statuses[] = {[FAILURE_ORDINARY] = FUSEC_FAILED,
                                            [FAILURE_BAD_CALL] = FUSEC_BAD_CALL,
                                            [FAILURE_NO_MEMORY] = FUSEC_FAILED,
                                            [FAILURE_INTERRUPTED] = FUSEC_INTERRUPTED};
    if (!ctx)
        return refuse(task.model, FUSEC_FAILED, OUT_OF_MEMORY);
    if (protect(ctx, run_task, &task))
        return FUSEC_OK;
    return refuse(task.model, statuses[ctx->failure], "%s", ctx->message);
}

fusec_status attempt(fusec_model *model, ModelTask work, void *argument) {
    Ctx *ctx = create_context();
    fusec_status status = attempt_in(ctx, (Task){model, work, argument});
    destroy_context(ctx);
    return status;
}

static void drop_pool(fusec_model *model) {
    if (!model->pool)
        return;
    if (model->invocation.parallel == model->pool)
        model->invocation.parallel = NULL;
    fusec_pool_destroy(model->pool);
    model->pool = NULL;
}

static void forget_derived(Shared *shared) {
    hold_forks();
    forget_variants(&shared->specialiser);
    allow_forks();
    shared->runs = 0;
    destroy_context(shared->ports_ctx);
    shared->ports_ctx = NULL;
}

fusec_status change(fusec_model *model, Ctx *ctx, ModelTask work, void *argument) {
    if (model->stream)
        return refuse(model, FUSEC_BAD_CALL, "the model of a stream cannot be changed");
    if (model->shared->handles > 1)
        return refuse(model, FUSEC_BAD_CALL, "a model that is shared cannot be changed");
    fusec_status status = attempt_in(ctx, (Task){model, work, argument});
    if (status == FUSEC_OK) {
        drop_run_state(model);
        drop_pool(model);
        forget_derived(model->shared);
    }
    return status;
}

static void start_sharing(Ctx *ctx, void *argument) {
    Shared *shared = NEW(ctx, Shared);
    shared->ctx = ctx;
    shared->source.settings = default_settings();
    shared->specialiser = new_specialiser(ctx, &shared->source);
    shared->handles = 1;
    ctx->given_files = &shared->source.given_files;
    pthread_mutex_init(&shared->lock, NULL);
    ((fusec_model *)argument)->shared = shared;
}

fusec_model *fusec_create(void) {
    fusec_model *model = calloc(1, sizeof *model);
    Ctx *ctx = create_context();
    if (model && ctx && protect(ctx, start_sharing, model))
        return model;
    destroy_context(ctx);
    free(model);
    return NULL;
}

fusec_model *fusec_share(fusec_model *model) {
    if (require_model(model) != FUSEC_OK)
        return NULL;
    fusec_model *other = calloc(1, sizeof *other);
    if (!other) {
        refuse(model, FUSEC_FAILED, OUT_OF_MEMORY);
        return NULL;
    }
    other->shared = model->shared;
    model->shared->handles++;
    return other;
}

void fusec_destroy(fusec_model *model) {
    if (!model)
        return;
    Shared *shared = model->shared;
    drop_run_state(model);
    drop_pool(model);
    free_run_memory(&model->memory);
    free(model->shown_ports.data);
    destroy_stream(model->stream);
    free(model->text);
    free(model);
    if (--shared->handles)
        return;
    forget_derived(shared);
    pthread_mutex_destroy(&shared->lock);
    destroy_context(shared->model_ctx);
    destroy_context(shared->ctx);
}

fusec_status refuse_null(fusec_model *model, const char *function) {
    return refuse(model, FUSEC_BAD_CALL, "%s was given a null pointer", function);
}

static void set_option(Ctx *ctx, fusec_model *model, void *argument) {
    const char *const *pair = argument;
    apply_option(ctx, &model->shared->source.settings, pair[0], pair[1]);
}

fusec_status fusec_set(fusec_model *model, const char *option, const char *value) {
    if (!model || !option || !value)
        return refuse_null(model, __func__);
    return change(model, model->shared->ctx, set_option, (const char *[]){option, value});
}

static void add_schema(Ctx *ctx, fusec_model *model, void *yaml) {
    add_schema_setting(ctx, &model->shared->source.settings, "<schema>",
                       (Bytes){yaml, strlen(yaml)});
}

fusec_status fusec_add_schema(fusec_model *model, const char *yaml) {
    if (!model || !yaml)
        return refuse_null(model, __func__);
    return change(model, model->shared->ctx, add_schema, (void *)yaml);
}

static void bind_tensor(Ctx *ctx, fusec_model *model, void *argument) {
    const fusec_tensor *input = argument;
    blame_caller(ctx, true);
    enter_place(ctx, input->name);
    bind_setting(ctx, &model->shared->source.settings, input->name, check_tensor(ctx, input));
}

fusec_status fusec_bind(fusec_model *model, const fusec_tensor *input) {
    if (!model || !input || !input->name)
        return refuse_null(model, __func__);
    return change(model, model->shared->ctx, bind_tensor, (void *)input);
}

fusec_status fusec_set_parallel(fusec_model *model, const fusec_parallel *parallel) {
    if (!model || (parallel && !parallel->run))
        return refuse_null(model, __func__);
    drop_run_state(model); // the next one makes a pool, if it needs one
    drop_pool(model);
    model->invocation.parallel = parallel;
    return FUSEC_OK;
}

void fusec_set_interrupt(fusec_model *model, int (*is_wanted)(void *state), void *state) {
    if (model)
        model->interrupt = (Interrupt){is_wanted, state};
}

static void declare_ports(Ctx *ctx, fusec_model *model, void *argument) {
    (void)argument;
    model->shared->inputs = declare_inputs(ctx, &model->shared->source);
    model->shared->outputs = declare_outputs(ctx, &model->shared->source);
    model->shared->defaulted = declare_defaulted(ctx, &model->shared->source);
}

fusec_status require_model(fusec_model *model) {
    if (!model || !model->shared->source.model)
        return refuse(model, FUSEC_BAD_CALL, "no model has been loaded or built");
    if (model->shared->ports_ctx)
        return FUSEC_OK;
    Ctx *ctx = create_context();
    fusec_status status = attempt_in(ctx, (Task){model, declare_ports, NULL});
    if (status == FUSEC_OK)
        model->shared->ports_ctx = ctx;
    else
        destroy_context(ctx);
    return status;
}

const PortList *inputs_of(const fusec_model *model) {
    return model->stream ? &model->stream->inputs : &model->shared->inputs;
}

const PortList *outputs_of(const fusec_model *model) {
    return model->stream ? &model->stream->outputs : &model->shared->outputs;
}

int fusec_input_count(fusec_model *model) {
    return require_model(model) == FUSEC_OK ? inputs_of(model)->count : 0;
}

int fusec_output_count(fusec_model *model) {
    if (require_model(model) != FUSEC_OK)
        return 0;
    return model->state ? model->state->shown_count : outputs_of(model)->count;
}

const fusec_port *fusec_input(fusec_model *model, int index) {
    return index < 0 || index >= fusec_input_count(model) ? NULL : inputs_of(model)->items[index];
}

const fusec_port *fusec_output(fusec_model *model, int index) {
    if (index < 0 || index >= fusec_output_count(model))
        return NULL;
    return model->state ? &model->state->shown[index] : outputs_of(model)->items[index];
}

typedef struct {
    const char *stage, *format, *path;
    Dump dump;
} Writing;

static void keep_text(Ctx *ctx, fusec_model *model, const char *text) {
    free(model->text);
    model->text = strdup(text);
    if (!model->text)
        fail_out_of_memory(ctx);
}

static void write_c(Ctx *ctx, fusec_model *model, void *path) {
    ctx->interrupt = model->interrupt;
    PendingFiles pending = {0};
    keep_text(ctx, model, emit_c(begin_job(ctx, &model->shared->source), &pending, path));
    commit_files(ctx, &pending);
}

fusec_status fusec_emit_c(fusec_model *model, const char *path, const char **summary) {
    fusec_status status = path ? require_model(model) : refuse_null(model, __func__);
    if (status == FUSEC_OK)
        status = attempt(model, write_c, (void *)path);
    if (summary)
        *summary = status == FUSEC_OK ? model->text : "";
    return status;
}

static void check_dump(Ctx *ctx, fusec_model *model, void *argument) {
    (void)model;
    Writing *writing = argument;
    blame_caller(ctx, true);
    writing->dump = choose_dump(ctx, writing->stage, writing->format);
}

static void write_dump(Ctx *ctx, fusec_model *model, void *argument) {
    const Writing *writing = argument;
    ctx->interrupt = model->interrupt;
    Job *job = begin_job(ctx, &model->shared->source);
    PendingFiles pending = {0};
    keep_text(ctx, model, dump_job(job, writing->dump, &pending, writing->path));
    commit_files(ctx, &pending);
}

fusec_status fusec_dump(fusec_model *model, const char *stage, const char *format, const char *path,
                        const char **text) {
    Writing writing = {.stage = stage, .format = format, .path = path};
    fusec_status status = stage && format ? require_model(model) : refuse_null(model, __func__);
    if (status == FUSEC_OK)
        status = attempt(model, check_dump, &writing);
    if (status == FUSEC_OK)
        status = attempt(model, write_dump, &writing);
    if (text)
        *text = status == FUSEC_OK ? model->text : "";
    return status;
}

static void write_op_page(Ctx *ctx, fusec_model *model, void *op) {
    Schemas *schemas = load_schemas(ctx, &model->shared->source.settings);
    Text text = {.ctx = ctx};
    blame_caller(ctx, true);
    Names ops = op ? (Names){0} : list_ops(schemas, NULL);
    if (op)
        print_op_page(&text, schemas, op);
    FOR_EACH (const char, name, ops)
        print(&text, "%s\n", name);
    keep_text(ctx, model, text_string(&text));
}

fusec_status fusec_describe_op(fusec_model *model, const char *op, const char **text) {
    if (!model || !text)
        return refuse_null(model, __func__);
    fusec_status status = attempt(model, write_op_page, (void *)op);
    *text = status == FUSEC_OK ? model->text : "";
    return status;
}
