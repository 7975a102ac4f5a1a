// The loop IR: functions of statements over flat buffers, with explicit vectors. It is all that a
// back end or the evaluator sees, and it holds no OP_LOAD.
//
// Lanes are a power of two. No vector is wider than the target's, if there is one,
// and a bool vector counts as one byte a lane. An expression with operands that is used twice has
// been assigned to a local, unless it is scalar index arithmetic, so engines may walk it as a tree.
#ifndef FUSEC_IR_LOOPS_PROGRAM_H
#define FUSEC_IR_LOOPS_PROGRAM_H

#include "ir/graph/statement.h"
#include "ir/target/family.h"

typedef enum {
    // In kernels.
    BUFFER_PARAMETER, // the function's parameter number `index`; these may overlap
    BUFFER_STACK,     // a small array of the function's own, aligned to DATA_ALIGNMENT
    // In the entry function.
    BUFFER_INPUT,    // number `index`
    BUFFER_OUTPUT,   // number `index`
    BUFFER_CONSTANT, // number `index`, holding `data`
    BUFFER_WORKSPACE // at `offset` bytes into the workspace
} BufferKind;

enum { ROW_PADDING = 16 }; // in elements

struct Buffer {
    BufferKind kind;
    Type type;
    int index;
    int64_t count;  // of elements, at the bounds; it saturates, and is not known for a parameter
    Expr *size;     // of elements at run time; NULL for a parameter, and if it grows
    int64_t offset; // a multiple of DATA_ALIGNMENT; for a constant, its place in the weights

    // A temporary whose place depends on run-time sizes is found in a slot: either one of the
    // program's `places`, or after those, a block of memory that STMT_RESERVE gives room.
    bool has_slot, is_reserved;
    int slot;

    struct Recipe *recipe; // of a constant
    const void *data;      // likewise, once the recipe has run
    Buffer *alias_of;      // in the workspace: another buffer, whose bytes these are
    bool is_carried;       // in the workspace: a round of a loop may read what an earlier one wrote
    bool is_written;       // a parameter that the function stores to
    bool is_open_ended;    // an input's block of strings, whose size is only its limit
    bool has_panels;       // a state that is packed already; see ir/graph/state.h
    const char *name;      // of the model's value, or NULL; any text at all
    Expr *padded_row;    // the length of its rows, if each has room up to a multiple of ROW_PADDING
    const Node *tensor;  // that it holds, or NULL
    bool is_packed_copy; // of that tensor, made at run time
    bool has_split_bytes; // such a copy: the even bytes of each word as i16, and then the odd ones
};

typedef LIST(Buffer *) Buffers;

struct Function {
    const char *name; // a C identifier, unique in the program, such as "contract_3"
    Buffers buffers;  // its first parameters
    Exprs scalars;    // the rest: i64 variables
    Buffers stack;
    // With more than one part, a call runs the body once for each value of the i64 variable `part`
    // in [0, parts), in any order or at once. Such a function has no checks.
    int parts;
    Expr *part;
    bool can_fail; // it has a check, so gives a status
    Block body;
};

// An input or output, dense and row-major. Its shape is over the program's `dims`.
typedef struct {
    const char *name; // any text at all
    Type type;        // of any kind; `buffer` has its storage type, and may be a reserved temporary
    int rank;
    Expr **shape;
    Buffer *buffer;
    const char *sequence; // as in Port
} Argument;

// A tensor that one call leaves to the next. Its arguments have the types and axes of the graph's
// nodes, and their buffers are outputs that follow the model's: two for each state, in this order.
typedef struct {
    Argument *before, *after;
    bool is_in_place; // only `after` is used, and the rows that it holds stay as they are
    const int *order; // as in Node
    int length_axis, panel_axis;          // as in Room, or -1
    Expr *length, *new_length, *capacity; // NULL if its size is fixed
} KeptTensor;

typedef struct Program {
    const char *name;     // the model's
    const Target *target; // NULL if only the evaluator will run it
    int threads;
    LIST(Argument *) inputs, outputs;
    LIST(KeptTensor *) states;
    // The caller sets the first `given_dims` symbols, which the entry function checks against
    // their ranges. It assigns the others, which start at 0, and the caller reads them back.
    Exprs dims;
    int given_dims;
    bool takes_seed;       // as its last input, which the model does not declare
    Exprs private_symbols; // also start at 0 and are assigned by the entry function
    Exprs derived_sizes;   // those of the given symbols that have a definition, in order
    Exprs guards;          // as in Graph
    Buffers constants;
    Buffers temporaries; // in the workspace
    int64_t weight_bytes, workspace_bytes;
    int64_t live_bytes; // the most that the temporaries need at one time: the best workspace
    // If sizes are open, `workspace_bytes` is for their bounds, or if they have none, for likely
    // ones. These symbols, each defined by the given ones and those before it, are for a call's.
    Exprs places;
    Expr *workspace_size;
    int reserved_slots;
    LIST(Function *) kernels;    // each distinct one, once
    Block entry;                 // calls, and the scalar control flow and checks around them
    int call_count;              // of STMT_CALL in `entry`
    LIST(const char *) messages; // of status n + 1; status 0 is success
    LIST(int) questions;         // likewise: the one that was answered wrongly, or NO_QUESTION

    // In a family, each member has a program, and the next runs where this one cannot. The first
    // lists the constants of them all, and has the largest `workspace_bytes`.
    const Family *family;
    struct Program *fallback;
} Program;

#endif
