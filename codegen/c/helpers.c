// Turns the templates of templates.c into functions for the types that a program uses. Where the
// target has an instruction, that comes first:
//
//   VECTOR_HELPER f32x8 sqrt_f32x8(f32x8 a) {
//   #if defined(INTRINSICS)
//       return (f32x8)(_mm256_sqrt_ps(a));
//   #else
//       the template's body
//   #endif
//   }
#include "codegen/c/helpers.h"
#include "codegen/c/templates.h"
#include "ir/target/architecture.h"

#include <assert.h>
#include <string.h>

// One function to print.
typedef struct {
    const char *template_name;
    ValueType operand, result;
    const LibmFunction *libm; // that it calls, or NULL
    const DotForm *dot;       // that it computes, or NULL
    const Expr *shuffle;      // likewise
    int lane;                 // that is being printed, of a list of them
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

static int bytes_in(ValueType value) {
    return type_size(value.type) * value.lanes;
}

static bool is_first_use(Helpers *helpers, const char *name) {
    if (map_get_name(&helpers->printed, name))
        return false;
    map_put_name(helpers->ctx, &helpers->printed, name, helpers);
    return true;
}

static const char *short_name(Ctx *ctx, ValueType value) {
    return value.lanes == 1 ? type_name(value.type)
                            : format_string(ctx, "%sx%d", type_name(value.type), value.lanes);
}

const char *use_type(Helpers *helpers, ValueType value) {
    if (value.lanes == 1)
        return c_element_type(value.type);
    if (value.type == TYPE_BOOL)
        value.type = mask_type(helpers->target, value.lanes);
    const char *name = short_name(helpers->ctx, value);
    if (is_first_use(helpers, name))
        print(&helpers->types, "typedef %s %s __attribute__((vector_size(%d)));\n",
              c_element_type(value.type), name, bytes_in(value));
    return name;
}

const char *use_stored_type(Helpers *helpers, Type type) {
    const char *name =
        format_string(helpers->ctx, "mem_%s", type_name(type == TYPE_BOOL ? TYPE_U8 : type));
    if (is_first_use(helpers, name))
        print(&helpers->types, "typedef %s MAY_ALIAS %s;\n", c_element_type(type), name);
    return name;
}

// The $names

static void print_filled(Helpers *helpers, Text *out, const Instance *instance, const char *text);

// `item` for each lane of the result, with commas between. Short ones share a line.
static const char *list_lanes(Helpers *helpers, Instance instance, const char *item) {
    size_t length = strlen(item);
    int per_line = length <= strlen("$lane") ? 16 : length <= strlen("p[$lane * stride]") ? 4 : 2;
    Text list = {.ctx = helpers->ctx};
    for (instance.lane = 0; instance.lane < instance.result.lanes; instance.lane++) {
        if (instance.lane)
            print(&list, instance.lane % per_line ? ", " : ",\n    ");
        print_filled(helpers, &list, &instance, item);
    }
    return text_string(&list);
}

// The scalar or vector type that `name` stands for; it has no lanes if `name` is no such thing.
static ValueType named_type(const Instance *instance, const char *name) {
    ValueType operand = instance->operand, result = instance->result;
    int size = type_size(operand.type);
    const DotForm *dot = instance->dot;
    const struct {
        const char *name;
        ValueType type;
    } types[] = {
        {"type", operand},
        {"result", result},
        {"element", {operand.type, 1}},
        {"signed", {sized_integer(size, true), operand.lanes}},
        {"unsigned", {sized_integer(size, false), operand.lanes}},
        {"signed_element", {sized_integer(size, true), 1}},
        {"signed_result", {sized_integer(type_size(result.type), true), result.lanes}},
        {"halves", {sized_integer(size / 2, true), 2 * operand.lanes}},
        {"unsigned_halves", {sized_integer(size / 2, false), 2 * operand.lanes}},
        {"unpromoted", {size == 8 ? TYPE_U64 : TYPE_U32, 1}},
        {"offsets", {TYPE_I64, operand.lanes}},
        {"a_part", {dot ? dot->a : TYPE_NONE, 1}},
        {"b_part", {dot ? dot->b : TYPE_NONE, 1}},
    };
    for (int i = 0; i < COUNT(types); i++)
        if (strcmp(types[i].name, name) == 0)
            return types[i].type;
    return (ValueType){0};
}

static const char *integer_limit(Ctx *ctx, Type type, const char *end) {
    return format_string(ctx, "%sINT%d_%s", is_signed_type(type) ? "" : "U", 8 * type_size(type),
                         end);
}

static const char *text_for_name(Helpers *helpers, const Instance *instance, const char *name) {
    Ctx *ctx = helpers->ctx;
    Type type = instance->operand.type, result = instance->result.type;
    ValueType value = named_type(instance, name);
    if (value.lanes)
        return use_type(helpers, value);
    if (strcmp(name, "stored") == 0)
        return use_stored_type(helpers, type);
    if (strcmp(name, "lane") == 0)
        return format_string(ctx, "%d", instance->lane);
    if (strcmp(name, "sources") == 0)
        return list_lanes(helpers, *instance, "$from");
    if (strcmp(name, "from") == 0)
        return format_string(ctx, "%d", shuffled_lane(instance->shuffle, instance->lane));
    if (strcmp(name, "elements") == 0)
        return list_lanes(helpers, *instance, "$shuffled");
    if (strcmp(name, "shuffled") == 0) {
        int source = shuffled_lane(instance->shuffle, instance->lane),
            given = instance->operand.lanes;
        return format_string(ctx, "%c[%d]", source < given ? 'a' : 'b',
                             source < given ? source : source - given);
    }
    if (strcmp(name, "lanes") == 0)
        return format_string(ctx, "%d", instance->operand.lanes);
    if (strcmp(name, "lane_numbers") == 0)
        return list_lanes(helpers, *instance, "$lane");
    if (strcmp(name, "bits") == 0)
        return format_string(ctx, "%d", 8 * type_size(type));
    if (strcmp(name, "signed_max") == 0)
        return integer_limit(ctx, sized_integer(type_size(type), true), "MAX");
    if (strcmp(name, "result_min") == 0)
        return is_signed_type(result) ? integer_limit(ctx, result, "MIN") : "0";
    if (strcmp(name, "result_max") == 0)
        return integer_limit(ctx, result, "MAX");
    if (strcmp(name, "constraint") == 0)
        return helpers->target->architecture->vector_constraint;
    if (strcmp(name, "float_suffix") == 0)
        return type == TYPE_F32 ? "f" : "";
    if (instance->dot && strcmp(name, "part_bits") == 0)
        return format_string(ctx, "%d", 8 * type_size(instance->dot->a));
    assert(instance->libm && strcmp(name, "function") == 0);
    return instance->libm->name;
}

static void print_filled(Helpers *helpers, Text *out, const Instance *instance, const char *text) {
    for (const char *dollar; (dollar = strchr(text, '$'));) {
        size_t length = strspn(dollar + 1, "abcdefghijklmnopqrstuvwxyz_");
        const char *name = copy_string(helpers->ctx, dollar + 1, length);
        print(out, "%.*s%s", (int)(dollar - text), text, text_for_name(helpers, instance, name));
        text = dollar + 1 + length;
    }
    print(out, "%s", text);
}

// Functions

static const char *use_instance(Helpers *helpers, Instance instance);

static const char *loop_over_lanes(Helpers *helpers, Instance instance, const Template *template) {
    instance.operand.lanes = instance.result.lanes = 1;
    const char *arguments = strstr(template->parameters, " c")   ? "a[i], b[i], c[i]"
                            : strstr(template->parameters, " b") ? "a[i], b[i]"
                                                                 : "a[i]";
    return format_string(helpers->ctx,
                         "$result r = {0};\n"
                         "for (int i = 0; i < $lanes; i++)\n"
                         "    r[i] = %s(%s);\n"
                         "return r;",
                         use_instance(helpers, instance), arguments);
}

// It may print other helpers, which the body calls.
static const char *template_body(Helpers *helpers, const Instance *instance,
                                 const Template *template) {
    if (instance->operand.lanes == 1)
        return template->scalar;
    if (template->vector)
        return template->vector;
    if (template->each_lane)
        return format_string(helpers->ctx, "return ($result){%s};",
                             list_lanes(helpers, *instance, template->each_lane));
    return loop_over_lanes(helpers, *instance, template);
}

static const char *instruction_body(Ctx *ctx, const Instruction *instruction, const char *lines) {
    if (instruction->is_store)
        return format_string(ctx, "%s;", lines);
    const char *last_break = strrchr(lines, '\n'), *value = last_break ? last_break + 1 : lines;
    return format_string(ctx, "%.*sreturn ($result)(%s);", (int)(value - lines), lines, value);
}

static bool is_members_own(const Helpers *helpers, const Instance *instance) {
    return helpers->vector_functions && instance->operand.lanes > 1;
}

static Text *text_for(Helpers *helpers, const Instance *instance) {
    return is_members_own(helpers, instance) ? helpers->vector_functions : &helpers->functions;
}

static void print_body(Helpers *helpers, const Instance *instance, const char *body) {
    Text *out = text_for(helpers, instance);
    out->indent++;
    print_filled(helpers, out, instance, body);
    out->indent--;
    print(out, "\n");
}

// Opens an #if, up to its #else.
static void print_instruction(Helpers *helpers, const Instance *instance,
                              const Instruction *instruction) {
    Ctx *ctx = helpers->ctx;
    Text *out = text_for(helpers, instance);
    if (instruction->gcc) {
        print(out, "#if defined(INTRINSICS) && !defined(__clang__)\n");
        print_body(helpers, instance, instruction_body(ctx, instruction, instruction->gcc));
    }
    if (instruction->c) {
        print(out, "%s defined(INTRINSICS)\n", instruction->gcc ? "#elif" : "#if");
        print_body(helpers, instance, instruction_body(ctx, instruction, instruction->c));
    }
    print(out, "#else\n");
    helpers->has_intrinsics = true;
}

static void print_instance(Helpers *helpers, const Instance *instance, const char *name) {
    ValueType operand = instance->operand;
    const Template *template = find_template(instance->template_name, operand.type);
    const char *body = template_body(helpers, instance, template);
    InstructionQuery query = {template->op,  operand.type,  instance->result.type,
                              operand.lanes, instance->dot, template->is_store};
    const Instruction *instruction = find_instruction(helpers->target, query);
    bool has_instruction = instruction && (instruction->c || instruction->gcc);

    Text *out = text_for(helpers, instance);
    print(out, "\n%s ", operand.lanes > 1 ? "VECTOR_HELPER" : "HELPER");
    print_filled(helpers, out, instance, template->returns);
    print(out, " %s(", name);
    print_filled(helpers, out, instance, template->parameters);
    print(out, ") {\n");
    if (has_instruction)
        print_instruction(helpers, instance, instruction);
    print_body(helpers, instance, body);
    print(out, "%s}\n", has_instruction ? "#endif\n" : "");
}

// Its name is like "min_i64", "libm_sin_f32x8" or "saturate_f32x8_i32x8".
static const char *use_instance(Helpers *helpers, Instance instance) {
    Ctx *ctx = helpers->ctx;
    const char *stem = instance.libm      ? format_string(ctx, "libm_%s", instance.libm->name)
                       : instance.dot     ? instance.dot->name
                       : instance.shuffle ? shuffle_name(instance.shuffle)
                                          : instance.template_name;
    const char *name = format_string(ctx, "%s_%s", stem, short_name(ctx, instance.operand));
    if (instance.result.type != instance.operand.type ||
        instance.result.lanes != instance.operand.lanes)
        name = format_string(ctx, "%s_%s", name, short_name(ctx, instance.result));
    if (is_members_own(helpers, &instance))
        name = format_string(ctx, "%s_%s", helpers->member, name);
    if (is_first_use(helpers, name))
        print_instance(helpers, &instance, name);
    return name;
}

// To a helper, a bool is the integer that stands for it.
static ValueType as_number(const Helpers *helpers, ValueType value) {
    if (value.type == TYPE_BOOL)
        value.type = value.lanes == 1 ? TYPE_U8 : mask_type(helpers->target, value.lanes);
    return value;
}

const char *use_conversion(Helpers *helpers, const char *name, ValueType from, ValueType to) {
    return use_instance(helpers, (Instance){name, .operand = as_number(helpers, from),
                                            .result = as_number(helpers, to)});
}

const char *use_helper(Helpers *helpers, const char *name, ValueType value) {
    return use_conversion(helpers, name, value, value);
}

const char *use_libm(Helpers *helpers, const LibmFunction *function, ValueType value) {
    const char *name = function->arity == 1 ? "libm1" : "libm2";
    return use_instance(helpers, (Instance){name, value, value, .libm = function});
}

const char *use_dot(Helpers *helpers, const DotForm *dot, ValueType value) {
    const char *name = dot->is_in_halves ? "dot_in_halves" : "dot";
    return use_instance(helpers, (Instance){name, value, value, .dot = dot});
}

const char *use_shuffle(Helpers *helpers, const Expr *shuffle) {
    ValueType operand = as_number(helpers, (ValueType){shuffle->type, shuffle->operands[0]->lanes});
    ValueType result = {operand.type, shuffle->lanes};
    return use_instance(helpers, (Instance){"shuffle", operand, result, .shuffle = shuffle});
}
