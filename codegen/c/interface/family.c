// What the file of a family adds: a part for each member, and the choice among them.
//
//   #if the compiler can build it
//   its helpers and kernels, such as avx2_contract_3, then NAME_avx2_compute and NAME_has_avx2
//   #endif
//
// The last member, the baseline, has no condition and no check.
#include "codegen/c/interface/interface.h"
#include "codegen/c/processor.h"
#include "ir/target/architecture.h"

#include <assert.h>

static const char *short_name(Ctx *ctx, const Program *member) {
    return c_identifier(ctx, member->target->name, "member");
}

const char *private_name(const Output *output, const Program *member, const char *ending) {
    Ctx *ctx = output->ctx;
    return member->family
               ? format_string(ctx, "%s_%s_%s", output->prefix, short_name(ctx, member), ending)
               : format_string(ctx, "%s_%s", output->prefix, ending);
}

static const char *macro_name(Ctx *ctx, const Program *member) {
    return upper_case(ctx, short_name(ctx, member));
}

static void print_condition(Text *text, const Program *member) {
    const Target *target = member->target;
    const char *name = macro_name(text->ctx, member);
    print(text, "#if defined(INTRINSICS) && !defined(FUSEC_WITHOUT_%s) && \\\n    %s", name,
          target->architecture->c.can_check);
    for (const Feature *feature = target->architecture->features; feature->name; feature++)
        if (feature->c_compilers && has_features(target, feature->flag))
            print(text, " && \\\n    %s", feature->c_compilers);
    print(text, "\n#define WITH_%s\n", name);
}

static void open_part(Text *text, const Program *member) {
    print(text, "\n/* ======== The kernels for %s ======== */\n\n", member->target->name);
    if (member->fallback)
        print_condition(text, member);
    if (member->target->features) {
        print(text, "#undef GCC_FEATURES\n#undef CLANG_FEATURES\n");
        print_feature_macros(text, member->target);
    } else {
        print(text, "#undef TARGET\n#define TARGET\n");
    }
}

static void print_part(Output *output) {
    Ctx *ctx = output->ctx;
    CFile *file = output->file;
    const Program *member = output->program;
    Text before = file->code, helpers = {.ctx = ctx};
    file->code = (Text){.ctx = ctx};
    file->helpers.target = member->target;
    file->helpers.member = short_name(ctx, member);
    file->helpers.vector_functions = &helpers;
    print_kernels_and_calls(output);
    Text code = file->code;

    file->code = before;
    print_layout(output); // outside the condition, so that every build asks for the same room
    open_part(&file->code, member);
    print_bytes(&file->code, helpers.chars, helpers.length);
    print_text(&file->code, &code);
    if (member->fallback) {
        print_member_check(&file->code, member->target, private_name(output, member, "runs_here"));
        print(&file->code, "#endif\n");
    }
    file->helpers.vector_functions = NULL;
}

void print_members(Output *leader) {
    static const char *const endings[] = {"compute", "lay_out", "runs_here"};
    assert(leader->program);
    CFile *file = leader->file;
    for (const Program *member = leader->program; member; member = member->fallback)
        for (int i = 0; i < COUNT(endings); i++)
            reserve_name(file->ctx, &file->names, private_name(leader, member, endings[i]));
    const Output blank = *leader;
    print_part(leader);
    for (const Program *member = leader->program->fallback; member; member = member->fallback) {
        Output other = blank;
        begin_entry(&other, member);
        print_part(&other);
    }
    file->program = leader->program;
}

void print_choice(Text *text, const Output *output, const Strings *arguments) {
    const Program *member = output->program;
    for (; member->fallback; member = member->fallback) {
        print(text, "#if defined(WITH_%s)\nif (%s())\n    return %s", macro_name(text->ctx, member),
              private_name(output, member, "runs_here"), private_name(output, member, "compute"));
        print_parenthesised(text, arguments, ";\n#endif");
    }
    print(text, "return %s", private_name(output, member, "compute"));
    print_parenthesised(text, arguments, ";");
}
