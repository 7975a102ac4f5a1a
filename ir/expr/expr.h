// Expressions: one immutable, hash-consed form for dimensions, indices and element values, so equal
// expressions are the same pointer. Every constructor simplifies, and no rule changes a result.
//
// Every operation is total, has no effect, and evaluates all its operands. Operands share one
// machine type, and one number of lanes, unless stated. Dimensions and indices are i64.
#ifndef FUSEC_IR_EXPR_EXPR_H
#define FUSEC_IR_EXPR_EXPR_H

#include "ir/base/collections.h"
#include "ir/expr/types.h"

typedef struct Expr Expr;
typedef struct Node Node;
typedef struct Buffer Buffer;
typedef LIST(Expr *) Exprs;

typedef enum {
    OP_CONST, // `value`, in every lane
    OP_VAR,   // `var`
    OP_LOAD,  // the element of `node` at the operands, which are always within its shape

    // Integers wrap.
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_DIV,      // integers truncate; x / 0 is 0, and MIN / -1 is MIN
    OP_REM,      // with the sign of the dividend, as C's % and fmod; integer x % 0 is 0
    OP_FLOORDIV, // integers only; rounds down, and is otherwise as OP_DIV
    OP_MOD,      // integers only; with the sign of the divisor; x mod 0 is 0
    OP_MIN,      // a < b ? a : b, so b if either is NaN; see `minimum`
    OP_MAX,      // a > b ? a : b
    OP_NEG,
    OP_ABS,

    // Bitwise on integers, logical on bools.
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_NOT,
    OP_SHL, // a count that is negative, or the width or more, shifts every bit out
    OP_SHR, // arithmetic for signed types

    // (a * b + 2^30) >> 31, of two i32s, with no bit lost on the way. Whoever builds one vouches
    // that b is not INT32_MIN, so it cannot overflow, and is Arm's vqrdmulh.
    OP_HIGH_PRODUCT,

    // These give a bool; with a NaN only OP_NE is true.
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,
    OP_SELECT, // bool, then, otherwise

    // Float to integer truncates and saturates, with 0 for NaN. Integers wrap. To bool is x != 0.
    OP_CAST,
    OP_BITCAST, // between types of one size

    // On the parts of 32-bit words, which are numbered from the low bits.
    OP_DOT,        // of three i32: c plus the products of the parts of a and b, as `dot` says
    OP_EVEN_BYTES, // bytes 0 and 2, each widened to half of the word; an i32's keep their sign
    OP_ODD_BYTES,  // bytes 1 and 3

    // Between f32 and the bits of an f16, as a u16. A NaN becomes quiet, and keeps its leading
    // bits.
    OP_FROM_HALF,
    OP_TO_HALF, // rounds to the nearest, halves to even

    // Floats only.
    OP_FMA, // a * b + c, rounded once
    OP_SQRT,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_ROUND, // halves go to even
    OP_LIBM,  // `function` of the C library, of the operands' type, on each lane

    // The rest appear only in the loop IR.
    OP_SPLAT,       // a scalar in every lane
    OP_IOTA,        // 0, 1, 2, ...
    OP_LANES,       // lanes `value.i` and up of a wider vector; a scalar if the result has one lane
    OP_SHUFFLE,     // lanes of two vectors, in the order of `value.i`, a Shuffle
    OP_DOT_LANES,   // the scalar i32 c, plus the products of all the signed lanes of a and b
    OP_CLAMP_TO_I8, // an i32, brought within [-128, 127]
    // Of `buffer`, with the scalar operands (offset, count), in elements. Lanes from `count` on are
    // zero and touch no memory, where 0 <= count <= lanes; that holds for a single lane too.
    OP_READ,   // lane l is the element at offset + l * `value.i`; if that is 0, a third operand
               // gives the stride
    OP_GATHER, // offset is an i64 vector: lane l is the element at start + offset[l], where the
               // scalar `start` is a third operand
    OP_COUNT
} Op;

// With a = a0 a1 ... a7, and b likewise:
typedef enum {
    SHUFFLE_JOIN,       // a0 ... a7 b0 ... b7
    SHUFFLE_ALTERNATE,  // a0 a2 a4 a6 b1 b3 b5 b7
    SHUFFLE_WEAVE_LOW,  // a0 b0 a1 b1 a2 b2 a3 b3
    SHUFFLE_WEAVE_HIGH, // a4 b4 a5 b5 a6 b6 a7 b7
    SHUFFLE_ZIP_LOW,    // a0 b0 a1 b1 a4 b4 a5 b5: it weaves each four lanes, which is quicker
    SHUFFLE_ZIP_HIGH    // a2 b2 a3 b3 a6 b6 a7 b7
} Shuffle;

typedef struct {
    const char *name; // of the double version, such as "sin"
    int arity;
    double (*f64)(double, double); // a unary function ignores its second argument
    float (*f32)(float, float);
} LibmFunction;

// One kind of OP_DOT. Its products are exact, and its sum wraps.
typedef struct {
    const char *name;
    Type a, b;  // of the parts of each factor
    int count;  // of parts in a word
    Type total; // of c, and of the result
    // Each half of the total is an i16 of its own. It gains the sum of the two products in that
    // half, which saturates, and it wraps. So it is exact only for factors that are proved small.
    bool is_in_halves;
} DotForm;

extern const DotForm dot_u8_i8, dot_i8_i8, dot_i16_i16, dot_in_halves;

// Inclusive bounds of an integer or bool. INT64_MIN and INT64_MAX also stand for "no bound".
typedef struct {
    int64_t lo, hi;
} Range;

typedef enum {
    VAR_SYMBOL, // set at run time, outside all kernels: a dimension, a condition, a step number
    VAR_INDEX,  // runs over [0, extent)
    VAR_LOCAL   // set by STMT_ASSIGN
} VarKind;

typedef struct {
    VarKind kind;
    const char *name; // a hint for printers, not unique; a symbol's is the one that --dim takes
    Expr *extent;     // VAR_INDEX, and the symbol of a loop
    int slot;         // n for the nth index of a node, otherwise -1
    bool is_mutable;  // VAR_LOCAL: assigned more than once

    // Of a symbol.
    bool is_given;    // it follows from the shapes of the inputs, so is known before a run
    Expr *definition; // its value, if that is a formula of other symbols
    int64_t likely;   // the value that schedules are chosen for
} Var;

// What an expression mentions, anywhere inside it.
enum { USES_SYMBOL = 1, USES_INDEX = 2, USES_LOCAL = 4, USES_MEMORY = 8, USES_ANYTHING = 15 };

struct Expr {
    Op op;
    Type type;
    int lanes; // 1 for a scalar
    int count; // of operands
    Scalar value;
    union {
        const void *subject; // whichever of these the operation has
        const Var *var;
        Node *node;
        Buffer *buffer;
        const LibmFunction *function;
        const DotForm *dot;
    };

    // Derived from the above.
    int id; // in order of creation, so the same on every run
    int depth;
    int length; // of its tree, with each shared part written out; it saturates
    unsigned uses;
    bool needs_data;   // it mentions memory, or a variable that is not given
    uint64_t var_bits; // a filter: holds the bit of each variable inside
    Range range;       // over all lanes; unbounded for floats

    // Private to the walks in ir/expr/walk.c.
    uint64_t walk;
    Expr *memo;

    Expr *operands[];
};

// Leaves.
Expr *constant(Ctx *ctx, Type type, Scalar value); // wraps or rounds `value` to `type`
Expr *integer(Ctx *ctx, int64_t value);            // an i64
Expr *number(Ctx *ctx, Type type, double value);   // of any machine type
Expr *boolean(Ctx *ctx, bool value);
Expr *new_symbol(Ctx *ctx, const char *name, Range range); // an i64
Expr *new_size(Ctx *ctx, Var var, Range range);            // a symbol, with the rest of `var`
Expr *new_index(Ctx *ctx, const char *name, Expr *extent); // the constant 0 if `extent` is 1
Expr *slot_index(Ctx *ctx, int slot, Expr *extent);        // likewise, but equal for equal slots
Expr *new_step(Ctx *ctx, Expr *trips);                     // a symbol that runs over [0, trips)
Expr *new_variable(Ctx *ctx, const char *name, Type type, int lanes); // a mutable local
Expr *new_local(Ctx *ctx, const char *name, const Expr *value);       // will hold `value` alone

// Operations.
Expr *unary(Ctx *ctx, Op op, Expr *a);
Expr *binary(Ctx *ctx, Op op, Expr *a, Expr *b);
Expr *choose(Ctx *ctx, Expr *condition, Expr *then, Expr *otherwise);
Expr *multiply_add(Ctx *ctx, Expr *a, Expr *b, Expr *c);
Expr *dot_product(Ctx *ctx, const DotForm *dot, Expr *a, Expr *b, Expr *c);
Expr *cast(Ctx *ctx, Type type, Expr *a);
Expr *bitcast(Ctx *ctx, Type type, Expr *a);
const LibmFunction *find_libm_function(const char *name); // NULL if there is none
Expr *call_libm(Ctx *ctx, const LibmFunction *function, Expr *const *operands);

// The caller vouches that the indices are in range; `clamp_index` makes one so.
Expr *load(Ctx *ctx, Node *node, Expr *const *indices);

// Vectors and memory, for the loop IR.
Expr *splat(Ctx *ctx, Expr *scalar, int lanes);
Expr *iota(Ctx *ctx, Type type, int lanes);
Expr *take_lanes(Ctx *ctx, Expr *vector, int first, int lanes);
Expr *shuffle(Ctx *ctx, Shuffle order, Expr *a, Expr *b);
Expr *dot_lanes(Ctx *ctx, Expr *a, Expr *b, Expr *c);
int shuffled_lane(const Expr *shuffle, int lane); // its source, among the lanes of a and then b
const char *shuffle_name(const Expr *shuffle);
Expr *read_lanes(Ctx *ctx, Buffer *buffer, Expr *offset, int64_t stride, Expr *count, int lanes);
Expr *read_spaced(Ctx *ctx, Buffer *buffer, Expr *offset, Expr *stride, Expr *count, int lanes);
Expr *stride_of_lanes(Ctx *ctx, const Expr *read);
Expr *gather_lanes(Ctx *ctx, Buffer *buffer, Expr *start, Expr *offsets, Expr *count);

// Shorthands.
Expr *add(Ctx *ctx, Expr *a, Expr *b);
Expr *subtract(Ctx *ctx, Expr *a, Expr *b);
Expr *multiply(Ctx *ctx, Expr *a, Expr *b);
Expr *minimum(Ctx *ctx, Expr *a, Expr *b); // NaN if either is
Expr *maximum(Ctx *ctx, Expr *a, Expr *b);
Expr *less_or_equal(Ctx *ctx, Expr *a, Expr *b);
Expr *less(Ctx *ctx, Expr *a, Expr *b);
Expr *offset_by(Ctx *ctx, Expr *a, int64_t amount);
Expr *scale_by(Ctx *ctx, Expr *a, int64_t factor);
Expr *divide_by(Ctx *ctx, Expr *a, int64_t divisor); // rounds down
Expr *clamp_index(Ctx *ctx, Expr *index, Expr *extent);
Expr *product(Ctx *ctx, Expr *const *factors, int count);

// Between indices and a row-major offset.
Expr *ravel_indices(Ctx *ctx, Exprs indices, Exprs shape);
Exprs unravel_offset(Ctx *ctx, Expr *offset, Exprs shape);

// Questions. A comparison that can be decided is built as a constant, so that is how to prove one.
bool is_constant(const Expr *expr);
bool is_integer(const Expr *expr, int64_t value); // that constant, as a bool or any integer type
bool is_true(const Expr *expr);
bool is_false(const Expr *expr);
bool calls_library(const Expr *expr); // its own operation does, on each lane in turn
Range type_range(Type type);
bool mentions(Ctx *ctx, Expr *expr, const Expr *var);
bool mentions_any(Ctx *ctx, Expr *expr, const Exprs *vars);
const char *op_name(Op op); // "add"

// With each symbol at its likely value, and each index at 0.
int64_t likely_value(const Expr *expr);

// From now on the simplifier takes `condition`, which mentions given symbols alone, to be true.
// So whatever tests it must be built before, and never be rebuilt.
void learn_fact(Ctx *ctx, Expr *condition);

// `expr` with other operands, simplified again. They may have other lanes than the old ones.
Expr *rebuild(Ctx *ctx, Expr *expr, Expr *const *operands);

// Rewrites from the leaves up, each distinct expression once. `rule` sees an expression whose
// operands are rewritten already, and returns it or its replacement. Expressions that have none
// of the `uses` flags are left alone.
typedef Expr *(*RewriteRule)(Ctx *ctx, Expr *expr, void *state);
Expr *rewrite(Ctx *ctx, Expr *expr, unsigned uses, RewriteRule rule, void *state);

// Replaces all the variables at once. Entries of `vars` that are not variables are skipped.
Expr *substitute(Ctx *ctx, Expr *expr, Expr *const *vars, Expr *const *values, int count);

// Appends the distinct subexpressions with operation `op`, operands first. OP_COUNT means all.
void collect(Ctx *ctx, Expr *expr, Op op, Exprs *found);
void collect_in(Ctx *ctx, const Exprs *roots, Op op, Exprs *found);

// Where `expr` is in `list`, or -1.
int position_in(Expr *const *list, int count, const Expr *expr);
bool has_expr(const Exprs *list, const Expr *expr);

#endif
