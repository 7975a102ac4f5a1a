// Turns the templates of templates.c into functions for the types that a program uses.
#include "codegen/c/helpers.h"

#include <assert.h>
#include <string.h>

// One function to print.
typedef struct {
    const char *name; // of its template
    Form form, result;
    const char *libm; // the function that it calls, or NULL
} Instance;

Type sized_integer(int size, bool is_signed) {
    Type type = is_signed ? TYPE_I8 : TYPE_U8;
    while (type_size(type) < size)
        type++;
    return type;
}

// Compilers keep a comparison's result in a vector only at the width of what was compared, and
// most often that is f32.
Type mask_type(const Target *target, int lanes) {
    int room = target->vector_bytes / lanes;
    return sized_integer(room < 4 ? room : 4, true);
}

static int form_size(Form form) {
    return type_size(form.type) * form.lanes;
}

static bool is_first_use(Helpers *helpers, const char *name) {
    if (map_get_name(&helpers->printed, name))
        return false;
    map_put_name(helpers->ctx, &helpers->printed, name, helpers);
    return true;
}

static const char *form_name(Ctx *ctx, Form form) {
    return form.lanes == 1 ? type_name(form.type)
                           : format_string(ctx, "%sx%d", type_name(form.type), form.lanes);
}

const char *use_type(Helpers *helpers, Form form) {
    if (form.lanes == 1)
        return c_element_type(form.type);
    if (form.type == TYPE_BOOL)
        form.type = mask_type(helpers->target, form.lanes);
    const char *name = form_name(helpers->ctx, form);
    if (is_first_use(helpers, name))
        print(&helpers->types, "typedef %s %s __attribute__((vector_size(%d)));\n",
              c_element_type(form.type), name, form_size(form));
    return name;
}

static const char *x86_variable(Ctx *ctx, Form form, char letter) {
    static const struct {
        const char *element, *mode, *suffix;
    } integers[] = {[1] = {"char", "qi", "b"},
                    [2] = {"short", "hi", "w"},
                    [4] = {"int", "si", "d"},
                    [8] = {"long long", "di", "q"}};
    int size = type_size(form.type), bits = 8 * form_size(form);
    const char *width = bits == 128 ? "" : format_string(ctx, "%d", bits);
    switch (letter) {
    case 'M':
        return format_string(ctx, "_mm%s", width);
    case 'Z':
        return width;
    case 'z':
        return format_string(ctx, "%d", bits);
    case 'p':
        return size == 4 ? "ps" : "pd";
    case 'm':
        return format_string(ctx, "__m%di", bits);
    case 'G':
        return format_string(ctx, "%s __attribute__((vector_size(%d)))", integers[size].element,
                             bits / 8);
    case 'q':
        return integers[size].mode;
    default:
        assert(letter == 'd');
        return integers[size].suffix;
    }
}

static const char *variable(Helpers *helpers, const Instance *instance, char letter) {
    Ctx *ctx = helpers->ctx;
    Form form = instance->form;
    int size = type_size(form.type), result_bits = 8 * type_size(instance->result.type);
    bool has_sign = is_signed_type(instance->result.type);
    switch (letter) {
    case 'V':
        return use_type(helpers, form);
    case 'T':
        return c_element_type(form.type);
    case 'N':
        return format_string(ctx, "%d", form.lanes);
    case 'R':
        return use_type(helpers, instance->result);
    case 'L':
        return has_sign ? format_string(ctx, "INT%d_MIN", result_bits) : "0";
    case 'H':
        return format_string(ctx, "%sINT%d_MAX", has_sign ? "" : "U", result_bits);
    case 'I':
    case 'U':
        return use_type(helpers, (Form){sized_integer(size, letter == 'I'), form.lanes});
    case 'W':
        return size == 8 ? "uint64_t" : "uint32_t";
    case 'X':
        return use_type(helpers, (Form){TYPE_I64, form.lanes});
    case 'b':
        return format_string(ctx, "%d", 8 * size);
    case 'f':
        return form.type == TYPE_F32 ? "f" : "";
    case 'F':
        return instance->libm;
    case 'Q':
        return format_string(ctx, "%s_%c%d", form_size(form) == 16 ? "q" : "",
                             is_float_type(form.type) ? 'f' : 's', 8 * size);
    case 'A':
        return format_string(ctx, "%s%dx%d_t", is_float_type(form.type) ? "float" : "int", 8 * size,
                             form.lanes);
    default:
        return x86_variable(ctx, form, letter);
    }
}

// Prints `text` up to its end or to an unmatched `]`, and returns where it stopped.
static const char *expand(Helpers *helpers, Text *out, const Instance *instance, const char *text,
                          int lane) {
    for (int depth = 0; *text && (*text != ']' || depth); text++) {
        if (*text != '$') {
            depth += (*text == '[') - (*text == ']');
            print(out, "%c", *text);
        } else if (*++text == 'i') {
            print(out, "%d", lane);
        } else if (*text == '[') {
            const char *item = text + 1;
            int width = (int)strcspn(item, "]"), per_line = width <= 2 ? 16 : width <= 16 ? 4 : 2;
            for (int i = 0; i < instance->result.lanes; i++) {
                print(out, "%s", !i ? "" : i % per_line ? ", " : ",\n    ");
                text = expand(helpers, out, instance, item, i);
            }
        } else {
            print(out, "%s", variable(helpers, instance, *text));
        }
    }
    return text;
}

static unsigned type_flag(Type type) {
    if (is_float_type(type))
        return type == TYPE_F32 ? FOR_F32 : FOR_F64;
    return is_signed_type(type) ? FOR_SIGNED : FOR_UNSIGNED;
}

static const Template *find_template(const Instance *instance) {
    const Template *row = helper_templates;
    while (row->name && !(strcmp(row->name, instance->name) == 0 &&
                          (row->types & type_flag(instance->form.type))))
        row++;
    assert(row->name);
    return row;
}

// The processors' own conversions of floats give i32 alone.
static bool may_use_instruction(const Instance *instance) {
    Type from = instance->form.type, to = instance->result.type;
    return !is_float_type(from) || to == from || to == TYPE_I32;
}

static const X86Template *find_x86_template(Isa isa, const Instance *instance) {
    Form form = instance->form;
    if (!may_use_instruction(instance))
        return NULL;
    for (const X86Template *row = x86_templates; row->name; row++)
        if (strcmp(row->name, instance->name) == 0 && (row->types & type_flag(form.type)) &&
            (isa == row->isa || isa == ISA_AVX512) && type_size(form.type) >= row->element_size &&
            (row->sizes & (unsigned)form_size(form)))
            return row;
    return NULL;
}

static const NeonTemplate *find_neon_template(Isa isa, const Instance *instance) {
    Form form = instance->form;
    if (isa != ISA_NEON || form.lanes == 1 || !may_use_instruction(instance))
        return NULL;
    for (const NeonTemplate *row = neon_templates; row->name; row++)
        if (strcmp(row->name, instance->name) == 0 && (row->types & type_flag(form.type)) &&
            (!row->element_size || row->element_size == type_size(form.type)) &&
            (row->sizes & (unsigned)form_size(form)))
            return row;
    return NULL;
}

static const char *use_instance(Helpers *helpers, Instance instance);

static const char *lane_loop(Helpers *helpers, Instance instance, const Template *template) {
    instance.form.lanes = instance.result.lanes = 1;
    return format_string(
        helpers->ctx,
        "$R r = {0};\nfor (int i = 0; i < $N; i++)\n    r[i] = %s(a[i]%s%s);\nreturn r;",
        use_instance(helpers, instance), strstr(template->signature, " b") ? ", b[i]" : "",
        strstr(template->signature, " c") ? ", c[i]" : "");
}

static void print_body(Helpers *helpers, const Instance *instance, const char *directive,
                       const char *body) {
    Text *out = &helpers->functions;
    print(out, "%s", directive);
    out->indent++;
    expand(helpers, out, instance, body, 0);
    out->indent--;
    print(out, "\n");
}

static void print_instance(Helpers *helpers, const Instance *instance, const char *name) {
    const Template *template = find_template(instance);
    const X86Template *x86 = find_x86_template(helpers->target->isa, instance);
    const NeonTemplate *neon = find_neon_template(helpers->target->isa, instance);
    bool is_vector = instance->form.lanes > 1;
    const char *body = is_vector ? template->vector : template->scalar;
    if (!body)
        body = lane_loop(helpers, *instance, template);

    Text *out = &helpers->functions;
    int result_length = (int)strcspn(template->signature, "(");
    expand(helpers, out, instance,
           format_string(helpers->ctx, "\n%s %.*s %s%s {\n", is_vector ? "VECTOR_HELPER" : "HELPER",
                         result_length, template->signature, name,
                         template->signature + result_length),
           0);
    if (x86) {
        print_body(helpers, instance, "#if defined(X86_GCC)\n", x86->gcc);
        print_body(helpers, instance, "#elif defined(X86_CLANG)\n", x86->clang);
    }
    if (neon)
        print_body(helpers, instance, "#if defined(ARM_NEON)\n", neon->body);
    helpers->has_intrinsics |= x86 || neon;
    print_body(helpers, instance, x86 || neon ? "#else\n" : "", body);
    print(out, "%s}\n", x86 || neon ? "#endif\n" : "");
}

static const char *use_instance(Helpers *helpers, Instance instance) {
    Ctx *ctx = helpers->ctx;
    const char *stem = instance.libm ? format_string(ctx, "libm_%s", instance.libm) : instance.name;
    const char *name = format_string(ctx, "%s_%s", stem, form_name(ctx, instance.form));
    if (instance.result.type != instance.form.type || instance.result.lanes != instance.form.lanes)
        name = format_string(ctx, "%s_%s", name, form_name(ctx, instance.result));
    if (is_first_use(helpers, name))
        print_instance(helpers, &instance, name);
    return name;
}

// To a helper, a bool is the integer that stands for it.
static Form as_number(const Helpers *helpers, Form form) {
    if (form.type == TYPE_BOOL)
        form.type = form.lanes == 1 ? TYPE_U8 : mask_type(helpers->target, form.lanes);
    return form;
}

const char *use_conversion(Helpers *helpers, const char *name, Form from, Form to) {
    return use_instance(helpers,
                        (Instance){name, as_number(helpers, from), as_number(helpers, to), NULL});
}

const char *use_helper(Helpers *helpers, const char *name, Form form) {
    return use_conversion(helpers, name, form, form);
}

const char *use_libm(Helpers *helpers, const LibmFunction *function, Form form) {
    const char *name = function->arity == 1 ? "libm1" : "libm2";
    return use_instance(helpers, (Instance){name, form, form, function->name});
}
