// The public library: what can be told of a model without compiling it.
#include "driver/library/library.h"

#include <string.h>

static void check_model_ops(Ctx *ctx, fusec_model *model, void *argument) {
    (void)argument;
    Job *job = begin_job(ctx, &model->shared->source);
    require_known_ops(ctx, job->schemas, job->model, &job->options);
}

fusec_status fusec_check_ops(fusec_model *model) {
    fusec_status status = require_model(model);
    return status == FUSEC_OK ? attempt(model, check_model_ops, NULL) : status;
}

const char *fusec_about(fusec_model *model, const char *field) {
    if (!field || require_model(model) != FUSEC_OK)
        return NULL;
    FOR_EACH (ModelNote, note, model->shared->source.model->about)
        if (strcmp(note->key, field) == 0)
            return note->value;
    return NULL;
}

const char *fusec_property(fusec_model *model, int index, const char **value) {
    if (require_model(model) != FUSEC_OK)
        return NULL;
    const ModelNotes *properties = &model->shared->source.model->properties;
    if (index < 0 || index >= properties->count)
        return NULL;
    if (value)
        *value = properties->items[index]->value;
    return properties->items[index]->key;
}

const fusec_port *fusec_defaulted_input(fusec_model *model, int index) {
    if (require_model(model) != FUSEC_OK || index < 0 || index >= model->shared->defaulted.count)
        return NULL;
    return model->shared->defaulted.items[index];
}
