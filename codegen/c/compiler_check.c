// Generic vectors would build anywhere, but would run many times slower than the user expects.
#include "codegen/c/compiler_check.h"

#include "ir/target/architecture.h"

#include <string.h>

// The first feature that needs something of the compiler, which implies any others; or NULL.
static const Feature *demanding_feature(const Target *target) {
    for (const Feature *feature = target->architecture->features; feature->name; feature++)
        if ((feature->c_requirement || feature->c_compilers) && has_features(target, feature->flag))
            return feature;
    return NULL;
}

static const char *condition_for(Ctx *ctx, const Target *target) {
    const char *architecture = target->architecture->c.condition;
    const Feature *feature = demanding_feature(target);
    if (!feature)
        return architecture;
    return format_string(ctx, "%s && (%s)", architecture,
                         feature->c_requirement ? feature->c_requirement : feature->c_compilers);
}

// A family leaves out the members that its compiler cannot build, all but the last.
static const Target *least_target(const Program *program) {
    while (program->fallback)
        program = program->fallback;
    return program->target;
}

static const Family *family_of(const Architecture *architecture) {
    int n = 0;
    while (nth_family(n) && nth_member(nth_family(n), 0)->architecture != architecture)
        n++;
    return nth_family(n);
}

void print_compiler_test(Text *text, const Program *program) {
    if (!program->target->architecture->c.condition)
        return;
    print(text,
          "\n/* -DFUSEC_GENERIC_VECTORS gives the same results on any processor, more slowly. */\n"
          "#if %s && !defined(FUSEC_GENERIC_VECTORS)\n#define INTRINSICS\n#endif\n",
          condition_for(text->ctx, least_target(program)));
}

static void print_error(Text *text, const Program *program, const char *instead) {
    const Feature *feature = demanding_feature(least_target(program));
    print(text, "#error \"this file is for --target %s: ",
          program->family ? program->family->name : program->target->name);
    if (feature && feature->c_flags)
        print(text, "build it with %s, or ", feature->c_flags);
    else
        print(text, "for this compiler, ");
    print(text, "generate it with --target %s\"\n", instead);
}

static void print_case(Text *text, const Program *program, const char *condition,
                       const char *instead) {
    if (strcmp(condition, condition_for(text->ctx, least_target(program))) == 0)
        return; // never reached
    print(text, "#elif %s\n", condition);
    print_error(text, program, instead);
}

void print_compiler_advice(Text *text, const Program *program) {
    if (!program->target->architecture->c.condition)
        return;
    print(text, "\n#if defined(INTRINSICS) || defined(FUSEC_GENERIC_VECTORS) || "
                "__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__\n");
    for (int n = 0; nth_family(n); n++)
        print_case(text, program, nth_member(nth_family(n), 0)->architecture->c.condition,
                   nth_family(n)->name);
    for (int n = 0; nth_target(n); n++) {
        const Target *target = nth_target(n);
        if (target != scalar_target() && !family_of(target->architecture))
            print_case(text, program, condition_for(text->ctx, target), target->name);
    }
    print(text, "#else\n");
    print_error(text, program, scalar_target()->name);
    print(text, "#endif\n");
}
