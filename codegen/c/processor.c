// The check covers the target's instructions, and those that the C compiler's flags turn on. It
// reads what the compiler's runtime or the loader has already found out, so it costs a few loads.
#include "codegen/c/processor.h"
#include "ir/target/architecture.h"

// The caller closes the #if.
static void begin_checks(Text *text, const Architecture *architecture, const char *condition) {
    print(text, "#if %s%s%s\n    %s\n", architecture->c.can_check, condition ? " && " : "",
          condition ? condition : "", architecture->c.before_checks);
}

static void print_feature_check(Text *text, const Feature *feature) {
    text->indent++;
    print(text, "%s\n", feature->c_check);
    text->indent--;
}

static void print_feature_checks(Text *text, const Target *target) {
    for (const Feature *feature = target->architecture->features; feature->name; feature++)
        if (has_features(target, feature->flag))
            print_feature_check(text, feature);
}

static void print_target_checks(Text *text, const Target *target) {
    begin_checks(text, target->architecture, "defined(INTRINSICS)");
    print_feature_checks(text, target);
    print(text, "#endif\n");
}

void print_member_check(Text *text, const Target *member, const char *name) {
    print(text, "\nstatic BASELINE int %s(void) {\n    int has_all = 1;\n    %s\n", name,
          member->architecture->c.before_checks);
    print_feature_checks(text, member);
    print(text, "    return has_all;\n}\n");
}

static void print_flag_checks(Text *text, const Architecture *architecture) {
    begin_checks(text, architecture, architecture->c.has_flags);
    for (const Feature *feature = architecture->features; feature->name; feature++) {
        if (!feature->c_macro)
            continue;
        print(text, "#ifdef %s\n", feature->c_macro);
        print_feature_check(text, feature);
        print(text, "#endif\n");
    }
    print(text, "#endif\n");
}

void print_processor_check(CFile *file, const char *name) {
    Text *text = &file->code;
    const Program *baseline = file->program;
    while (baseline->fallback)
        baseline = baseline->fallback;
    const Target *target = baseline->target;
    print(text, "\nBASELINE int %s(void) {\n", name);
    if (file->has_weights_as_bytes) // for a compiler that does not say its byte order
        print(text, "    const uint16_t one = 1;\n"
                    "    int has_all = *(const unsigned char *)&one; /* little-endian */\n");
    else
        print(text, "    int has_all = 1;\n");
    if (target->features && target->architecture->c.can_check)
        print_target_checks(text, target);
    // Any of them may build the file, since it has a fallback for every instruction.
    for (const Architecture *const *architecture = architectures; *architecture; architecture++)
        if ((*architecture)->c.can_check)
            print_flag_checks(text, *architecture);
    print(text, "    return has_all;\n}\n");
}
