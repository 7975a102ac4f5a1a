// What the printers of expressions, statements and graphs share. Private to ir/.
#ifndef FUSEC_IR_PRINT_PRINTER_H
#define FUSEC_IR_PRINT_PRINTER_H

#include "ir/print/print.h"

typedef struct {
    Text *text;
    size_t limit; // if not 0, expressions are cut short when the text is this long
    Map names;    // of variables, buffers and tensors
    Map taken;    // by name
    Map shared;   // the names of the subexpressions that `name_shared` has printed
    int indices, locals, temporaries; // how many have a number
    bool is_graph;                    // an expression may be too large to print as a tree
} Printer;

void print_expr(Printer *printer, const Expr *expr);
void print_expr_list(Printer *printer, Expr *const *exprs, int count);

// Prints a line "t0 = ..." for each subexpression that the roots use twice and that has no name in
// printer->shared yet. Null roots are skipped.
void name_shared(Printer *printer, Expr *const *roots, int count);

// Gives a variable the next number of its kind.
const char *declare_variable(Printer *printer, const Expr *variable);
const char *name_of_tensor(Printer *printer, const Node *node);
const char *name_of_buffer(Printer *printer, const Buffer *buffer);
const char *describe_type(Ctx *ctx, Type type, int lanes); // "f32x16"

void print_block(Printer *printer, const Block *block); // indented by one level

#endif
