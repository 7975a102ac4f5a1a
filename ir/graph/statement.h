// Statements: the body of a `kernel` node, and of every function of the loop IR.
#ifndef FUSEC_IR_GRAPH_STATEMENT_H
#define FUSEC_IR_GRAPH_STATEMENT_H

#include "ir/expr/expr.h"

enum { NO_QUESTION };

typedef struct Stmt Stmt;
typedef struct Function Function;
typedef struct Description Description;
typedef LIST(Stmt *) Block;

typedef enum {
    // The first assignment to a local declares it, for the rest of its block.
    STMT_ASSIGN, // `target`, a local or (in the entry function) a symbol, = `value`
    STMT_STORE,  // the places that `target`, an OP_LOAD, OP_READ or OP_GATHER, reads = `value`
    STMT_FOR,    // `body` for each value of the index `target`; its extent is read once, and may be
                 // negative, which is as zero
    STMT_WHILE,  // `body` while `value`, a scalar bool, holds
    STMT_IF,     // `body` if `value`, a scalar bool, holds; otherwise `otherwise`
    STMT_CHECK,  // unless `value`, a scalar bool, holds, ends the whole run with `message`

    // The rest appear only in the loop IR.
    STMT_PREFETCH, // a hint for the address of `target`, an OP_READ; it may be outside the buffer
    STMT_RESERVE,  // gives buffers[0] `value` bytes, or ends the run with `message`; in the entry
    STMT_CALL      // runs `callee` on `buffers` and `arguments`; in the entry function only. Where
                   // `value` is set and does not hold, its parts are not worth other threads
} StmtKind;

struct Stmt {
    StmtKind kind;
    Expr *target, *value;
    Block body, otherwise;
    bool is_independent; // STMT_FOR: iterations may run in any order, or at once
    // STMT_ASSIGN of a whole vector, in the loop IR: it is worked out before the next such one.
    bool is_in_order;
    bool is_interleaved; // STMT_ASSIGN in the loop IR: a step of chains that take turns
    const char *message; // STMT_CHECK
    int status;          // STMT_CHECK in the loop IR: the number of `message` in the program
    int question;        // STMT_CHECK: as in Node
    Function *callee;
    Buffer **buffers;   // one for each of the callee's buffers
    Expr **arguments;   // one for each of its scalars
    const char *label;  // STMT_CALL: the model's nodes that it computes; any text at all
    const char *method; // STMT_CALL: how the kernel was scheduled, for people to read
    const Description *description; // STMT_CALL: NULL if the program has no target
    int64_t operations;             // STMT_CALL: its arithmetic, at likely sizes
    Exprs loops;                    // STMT_CALL: those that most of `operations` grow with
};

// Each appends a statement to `block` and returns it, for the caller to fill its body.
Stmt *add_statement(Ctx *ctx, Block *block, StmtKind kind, Expr *target, Expr *value);
Stmt *add_check(Ctx *ctx, Block *block, Expr *condition, const char *message);

// Loops `index`, from `new_index`, and returns the block to fill: `block` itself if it is constant.
Block *add_loop(Ctx *ctx, Block *block, Expr *index, bool is_independent);

// Appends the expressions that the statements evaluate or store to, loop extents included.
void collect_roots(Ctx *ctx, const Block *block, Exprs *roots);

void collect_calls(Ctx *ctx, const Block *block, Block *calls); // in the order of the text

// A copy of `block` with every such expression rewritten as by `rewrite`. Where an extent changes,
// the loop gets a new index.
Block rewrite_block(Ctx *ctx, const Block *block, unsigned uses, RewriteRule rule, void *state);
Block substitute_in_block(Ctx *ctx, const Block *block, Expr *var, Expr *value);

#endif
