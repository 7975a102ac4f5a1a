// Copies the assembly of a row of the table of instructions into a function. With the operand %v3,
//
//   %result = call <4 x i32> @f(<8 x i16> %a)
//
// becomes `%result.7 = call <4 x i32> @f(<8 x i16> %v3)`, and declares `<4 x i32> @f(<8 x i16>)`.
#include "codegen/llvm/writer.h"

#include <string.h>

static int length_of_name(const char *percent) {
    return 1 + (int)strspn(percent + 1, "abcdefghijklmnopqrstuvwxyz_");
}

static void declare_callee(LlvmWriter *w, const char *call) {
    const char *result = call + strlen("call "), *function = strchr(result, '@') + 1;
    const char *arguments = strchr(function, '(') + 1;
    Text parameters = {.ctx = w->ctx};
    for (const char *rest = arguments; *rest != ')';) {
        const char *name = strchr(rest, '%');
        print(&parameters, "%.*s", (int)(name - rest), rest);
        rest = name + length_of_name(name);
    }
    llvm_declare(w, copy_string(w->ctx, result, (size_t)(function - result) - strlen(" @")),
                 copy_string(w->ctx, function, (size_t)(arguments - function) - strlen("(")),
                 text_string(&parameters));
}

const char *llvm_paste(LlvmWriter *w, const char *lines, const Operand *operands) {
    for (const char *call = strstr(lines, "call "); call; call = strstr(call + 1, "call "))
        declare_callee(w, call);
    int serial = w->serial++;
    for (const char *name; (name = strchr(lines, '%'));) {
        int length = length_of_name(name);
        print(&w->body, "%.*s", (int)(name - lines), lines);
        if (length == 2) // %a, %b or %c
            print(&w->body, "%s", operands[name[1] - 'a'].name);
        else
            print(&w->body, "%.*s.%d", length, name, serial);
        lines = name + length;
    }
    print(&w->body, "%s\n", lines);
    return format_string(w->ctx, "%%result.%d", serial);
}
