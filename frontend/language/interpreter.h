// The interpreter of bodies: a body runs once for each node, at compile time, and adds nodes to the
// core graph. This header maps its parts, a section for each file.
#ifndef FUSEC_FRONTEND_LANGUAGE_INTERPRETER_H
#define FUSEC_FRONTEND_LANGUAGE_INTERPRETER_H

#include "frontend/expand/expand.h"
#include "frontend/schemas/schema.h"
#include "ir/base/limits.h"
#include "ir/graph/builder.h"

typedef struct Interpreter Interpreter;
typedef struct Callable Callable;

typedef enum {
    VALUE_NONE,
    VALUE_SCALAR,
    VALUE_STRING,
    VALUE_TYPE,
    VALUE_LIST,
    VALUE_TENSOR,
    VALUE_SEQUENCE,
    VALUE_FUNCTION,
    VALUE_RESULTS, // of a call that gives several
    VALUE_CONFLICT // of a name on which the branches of an `if` disagree
} ValueKind;

typedef struct Value {
    ValueKind kind;
    Type type;        // of a scalar or a tensor, or the type itself
    bool is_untyped;  // an i64 or f64 that takes the type of whatever it meets
    bool is_encoded;  // `expr` is the bits of a storage type, and not the number
    bool has_wrapped; // untyped arithmetic on the way to it overflowed, so it cannot be a size
    bool is_packed;   // a sequence whose `items` are not its tensors, but its PACKED_PARTS
    int count;        // of `items`
    union {
        struct {
            Expr *expr, *imaginary;
        };
        struct {
            const char *disagreement;
            Expr *condition; // of the `if`; NULL if only one branch sets the name
        };
        Node *node;
        const char *string;
        const struct Value *items;
        const Callable *function;
    };
} Value;

typedef LIST(Value) Values;

enum { PACKED_DATA, PACKED_TABLE, PACKED_LEAST, PACKED_MOST, PACKED_PARTS };

typedef struct {
    Values values;
    Names names;      // of each value; NULL for one given by position
    int output_count; // how many results are wanted; 0 if the call is a statement
    bool is_node;     // from a model, whose inputs cannot fill attributes
} Arguments;

typedef struct {
    const char *name;
    Value value;
    bool is_variable; // declared by `var`
} NamedValue;

typedef struct Scope {
    struct Scope *outer;
    Map by_name;
    LIST(NamedValue *) bindings;
    bool in_kernel; // its statements are written inside a `kernel`
} Scope;

struct Callable {
    const char *name;
    Value (*run)(Interpreter *in, const Callable *self, const Arguments *arguments);
    void *subject; // what `run` needs: a schema, a definition, a builtin or a graph
    Scope *scope;  // the names that it sees
};

// What an f16 that was computed stands for: its own value, or the f32 that it was rounded from.
typedef enum { F16_ROUNDED, F16_UNROUNDED, F16_FORMS } F16Form;

// Where scalar code stands.
typedef struct {
    bool in_formula; // of index notation
    Exprs indices;   // of that formula, and of the reductions around this place
    int axis_count;  // how many of those are the tensor's axes
    Block *block;    // or else the statements of a kernel
    Expr *guard;     // what is computed here is used only where this holds
} ScalarPlace;

// A check that was left to run time, and that binding an input may yet decide.
typedef struct {
    Expr *condition;
    const char *message;
    int node_number;
} OpenCheck;

struct Interpreter {
    Ctx *ctx;
    Graph *graph;
    Schemas *schemas;
    ExpandOptions *options;
    const Model *model;

    Scope *scope;
    Position position;
    const Schema *op; // whose body is running, or NULL
    int output_count;
    const char *value_name; // of the model's value that is being made
    int depth, node_number;
    int64_t steps_left;
    int budgets_left; // see begin_budget

    ScalarPlace place;
    LIST(OpenCheck) open_checks;

    LIST(struct StringPool *) string_pools; // by number; see frontend/strings/strings.h

    Map appended; // what each tensor from `append_tensor` was made of
    Map replaced; // likewise, from `with_row`
    Map finished; // the buffers that have been read outside a kernel
    // Going through an f16's bits is slow, so one that was computed is also kept as an f32. Nodes
    // that nothing reads are pruned, and the bits remain only where the model needs them.
    Map f16_numbers[F16_FORMS];         // by the expression of the bits
    Map f16_nodes[F16_FORMS];           // by the node of the bits
    F16Form f16_form;                   // the one that the current node computes with
    Map globals;                        // builtins, types and ops that have been looked up
    Map symbols;                        // the symbol that was made for a run-time expression
    Map symbol_names;                   // those that are taken
    Map definitions;                    // the other way round
    LIST(const char *) taken_names;     // the same, in order
    Map sizes;                          // likewise, the bounded symbol for a size
    Exprs sizes_that_may_be_empty;      // those that the library does not assume to be above 0
    Map invented;                       // the symbols whose bounds the compiler chose
    LIST(DimSetting *) suggested;       // the bounds that generated C lacks, with values to try
    const char *first_suggestion_cause; // NULL if that is a dimension of an input

    StatePairs state_pairs;
    Map state_axes;    // for each of their inputs, the names of its open axes
    Map state_lengths; // by name, the symbols for those that are lengths, or may be
};

// values.c: making values, and taking them apart.
_Noreturn void reject(Interpreter *in, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void reject_value(Interpreter *in, const char *expected, Value found);
Value none_value(void);
Value typed(Expr *expr);
Value untyped(Expr *expr);
Value integer_value(Interpreter *in, int64_t number);
Value bool_value(Interpreter *in, bool truth);
Value string_value(const char *string);
Value type_value(Type type);
Value tensor_value(Type type, Node *node);
Value function_value(Interpreter *in, Callable callable);
Value array_value(Interpreter *in, const Array *array);
Value gathered(ValueKind kind, Values items); // a list, a sequence or results
Value list_of_exprs(Interpreter *in, Expr *const *exprs, int count);
void splice(Interpreter *in, Values *list, Value value);
Value as_list(Interpreter *in, Value value); // anything else becomes a list of one
Value first_result(Value value);
Value spread_results(Interpreter *in, Value results); // as one flat list
const char *expect_string(Interpreter *in, Value value);
Type expect_type(Interpreter *in, Value value);
const char *kind_name(ValueKind kind);
const char *describe_value(Interpreter *in, Value value);
Scope *new_scope(Interpreter *in, Scope *outer);
Scope *enter_scope(Interpreter *in); // within in->scope, which it replaces
NamedValue *find_binding(const Scope *scope, const char *name);
NamedValue *bind_name(Interpreter *in, Scope *scope, const char *name, Value value);

// budget.c: the limits on the work of one node.
typedef struct {
    bool is_own;
    int64_t steps_left;
    size_t allowance;
} Budget;

Budget begin_budget(Interpreter *in, int64_t listed_items); // returns what to give end_budget
void end_budget(Interpreter *in, Budget outer);
void spend_steps(Interpreter *in, int64_t steps);
void descend(Interpreter *in); // undone by `in->depth--`

// scalars.c: the types of numbers, and arithmetic on them.
Value as_scalar(Interpreter *in, Value value);  // a tensor of one element counts as one
Expr *number_of(Interpreter *in, Value scalar); // in its arithmetic type
Expr *bits_of(Interpreter *in, Value scalar);   // in its storage type
Value with_number(Value model, Expr *number);   // a result with the type of `model`
Value from_bits(Type type, Expr *bits);
Expr *as_index(Interpreter *in, Value value); // any integer, as an i64
Expr *truth_of(Interpreter *in, Value value);
Value cast_scalar(Interpreter *in, Value scalar, Type type);
Value adopt_type(Interpreter *in, Value scalar, Type type); // of an untyped one; else must match
Value with_stored_type(Interpreter *in, Value scalar);      // an untyped one becomes i64 or f32
void unify_types(Interpreter *in, const char *operation, Value *a, Value *b);
Value scalar_binary(Interpreter *in, Operator operation, Value a, Value b);
Value scalar_unary(Interpreter *in, Operator operation, Value a);
Value scalar_select(Interpreter *in, Expr *condition, Value then, Value otherwise);

// compile_time.c: what is known at compile time, and what must wait for run time.
bool in_scalar_code(const Interpreter *in);
Expr *with_known_elements(Interpreter *in, Expr *expr); // with the elements that are known put in
Expr *settle_at_compile_time(Interpreter *in,
                             Expr *expr);      // likewise, binding inputs if that is allowed
Expr *formula_of(Interpreter *in, Expr *expr); // with small computations written out
int64_t constant_integer(Interpreter *in, Value value);
bool depends_on_large_data(Interpreter *in, Expr *expr); // so no flag can make it a constant
_Noreturn void fail_unknown(Interpreter *in, const char *problem, Expr *expr);
void force_constant(Interpreter *in, const char *name);

// The truth of a condition that the graph's form hangs on, by a guard or a question if need be.
bool decide(Interpreter *in, Expr *condition, const char *message);
bool is_assumed(Interpreter *in, Expr *condition); // it is proved, or else a guard finds it true
Expr *unproved(Interpreter *in, Expr *condition);  // what is left to check here; NULL if nothing
void add_unproved(Interpreter *in, Expr *condition, const char *message);

// expand/state_sizes.c: a condition that must hold may tell the size of an axis of the state.
void learn_state_sizes(Interpreter *in, Expr *required);

// The message is built only if it may be needed.
#define REQUIRE(in, condition, ...)                                                                \
    do {                                                                                           \
        Expr *left_to_check = unproved(in, condition);                                             \
        if (left_to_check)                                                                         \
            add_unproved(in, left_to_check, format_string((in)->ctx, __VA_ARGS__));                \
    } while (0)

// sizes.c: symbols for run-time numbers, and bounds for those that are sizes.
enum { LEAST_UNBOUNDED = 1 << 30 }; // the range of an i32 is no real bound on a size
Expr *as_symbolic(Interpreter *in, Expr *expr, const char *name); // constants and symbols only
Expr *new_dimension(Interpreter *in, Expr *expr, const char *name, Range range);
Expr *as_size(Interpreter *in, Expr *size); // checked, and bounded
void forget_names_since(Interpreter *in, int taken_count);
int64_t choose_bound(Interpreter *in, const char *name); // for a size that has none of its own
void check_bound(Interpreter *in, Expr *size, const char *name, int64_t bound);
Range range_around(int64_t size, int bits); // the band of sizes that one compilation serves

// tensors.c: reading and defining tensors.
typedef Value (*ElementRule)(Interpreter *in, const Exprs *indices, void *state);
int rank_of(Value tensor);
Exprs shape_of(Value tensor);
Exprs as_indices(Interpreter *in, Value value);
Exprs as_shape(Interpreter *in, Value value);
void check_shape(Interpreter *in, Exprs shape);         // for a tensor: within the limits
void check_element_count(Interpreter *in, Exprs shape); // one of those limits
Expr *has_fewer_elements(Ctx *ctx, Exprs shape, double limit);
Exprs checked_indices(Interpreter *in, Value tensor, Value indices);
Expr *is_within(Ctx *ctx, Expr *index, Expr *size);
Value select_item(Interpreter *in, const Value *items, int first, int count, Expr *position);
Value element_at(Interpreter *in, Value tensor, Expr *const *indices); // which are in range
Value element_or(Interpreter *in, Value tensor, Value indices, Value outside);
Value define_tensor(Interpreter *in, Exprs shape, ElementRule rule, void *state);
Exprs push_indices(Interpreter *in, Exprs extents); // new indices, added to those of the place
void check_independent(Interpreter *in, Expr *body, const Exprs *axes);

// reductions.c
Value reduce_over(Interpreter *in, Reduction reduction, Exprs extents, ElementRule rule,
                  void *state);
Value as_tensor(Interpreter *in, Value value, Type type); // `type` is for untyped numbers
Value tensor_elements(Interpreter *in, Value tensor);
Value buffer_value(Interpreter *in, Type type, Exprs shape);

// shapes.c: broadcasting and views.
typedef Value (*ScalarRule)(Interpreter *in, const Value *scalars, void *state);
Value map_values(Interpreter *in, const Value *operands, int count, ScalarRule rule, void *state);
Exprs broadcast_shapes(Interpreter *in, Exprs a, Exprs b);
Value expand_tensor(Interpreter *in, Value value, Exprs shape);
Value reshape_tensor(Interpreter *in, Value tensor, Exprs shape);
Value conform_tensor(Interpreter *in, Value tensor, Exprs shape, const char *what);
Value resize_tensor(Interpreter *in, Value tensor, Exprs shape); // cuts it, or repeats its edge
const char *describe_shape(Ctx *ctx, Exprs shape);

// operators.c: operators, members and subscripts, on every kind of value.
Value apply_binary(Interpreter *in, Operator operation, Value a, Value b);
Value apply_unary(Interpreter *in, Operator operation, Value a);
Value apply_where(Interpreter *in, Value condition, Value then, Value otherwise);
Value apply_cast(Interpreter *in, Value value, Type type);
Value member_of(Interpreter *in, Value value, const char *name);
Value subscript_of(Interpreter *in, Value value, Value indices);
Expr *wrap_index(Interpreter *in, Expr *index, Expr *size);
Value slice_of(Interpreter *in, Value value, const Value bounds[3]);
Value with_items_replaced(Interpreter *in, Value list, Value positions, Value replacements);
Value elements_of(Interpreter *in, Value value);
int64_t find_item(Interpreter *in, Value container, Value item);

// expressions.c
Value value_of(Interpreter *in, const Syntax *syntax);
Value results_of(Interpreter *in, const Syntax *syntax, int output_count);
Value list_of(Interpreter *in, const Syntaxes *items);
Value subscripts_of(Interpreter *in, const Syntaxes *items); // one value, or else a list
bool calls_an_op(const Syntax *callee);                      // as `onnx.Add` does
Value value_of_name(Interpreter *in, const char *name);
Expr *condition_of(Interpreter *in, const Syntax *syntax);
Value items_of_binder(Interpreter *in, const Syntax *binder);
Value evaluate_definition(Interpreter *in, Syntaxes binders, const Syntax *element);

// The binders of index notation or of a kernel, with their extents evaluated.
typedef struct {
    Syntaxes binders;
    Values extents; // of each: a scalar or a list
    Exprs flat;     // all of them
} IndexSpace;

IndexSpace read_index_space(Interpreter *in, Syntaxes binders, bool is_shape);
void bind_indices(Interpreter *in, const IndexSpace *space, const Exprs *indices);

// statements.c
Value results_of_all(Interpreter *in, const Syntaxes *items, int output_count);
void run_statements(Interpreter *in, const Syntaxes *statements);
Value run_body(Interpreter *in, const Syntaxes *body, Scope *scope, int output_count);
void assign_results(Interpreter *in, const Syntaxes *targets, Value results);

// regions/appends.c: tensors that grow along their first axis.
Value append_tensor(Interpreter *in, Value head, Value tail);
Value common_head(const Interpreter *in, Value a, Value b); // none, or what both were grown from
Value tail_after(Interpreter *in, Value whole, Value head);

// regions/rows.c: tensors of which one slice along the first axis is replaced.
typedef struct {
    Value before, row;
    Expr *position; // of symbols and constants, and in range
} ReplacedRow;

Value with_row(Interpreter *in, Value tensor, Expr *position, Value row);
const ReplacedRow *replaced_row(const Interpreter *in, Value tensor); // NULL if it is not one

// regions/sequences.c: sequences whose length may be found at run time.
Value packed_sequence(Interpreter *in, Value data, Value table, Exprs least, Exprs most);
Value member_of_sequence(Interpreter *in, Value sequence, const char *name);
Value unpack_sequence(Interpreter *in, Value sequence); // as a list
bool need_packing(Value a, Value b); // before either sequence can stand for the other
// An empty one takes its type and rank from `model`, which may have been made within `control`.
Value pack_like(Interpreter *in, Value sequence, Value model, const Node *control);

// regions/flat_buffers.c: room for tensors whose shapes are not known when it is made.
Value new_flat_buffer(Interpreter *in, Type type, int64_t capacity);
Value flatten_tensor(Interpreter *in, Value tensor);
void write_flat(Interpreter *in, Value buffer, Value tensor);
Value read_flat(Interpreter *in, Value buffer, Exprs shape); // that of what was written

// regions/branches.c, regions/loops.c: over tensors, at run time.
typedef Value (*BranchRule)(Interpreter *in, int branch, const void *state);
Value run_branches(Interpreter *in, Expr *condition, BranchRule rule, const void *state);
_Noreturn void fail_on_conflict(Interpreter *in, Value value);
void run_loop(Interpreter *in, const Syntax *loop);

// kernels.c
void run_kernel(Interpreter *in, const Syntax *kernel);
bool run_kernel_statement(Interpreter *in, const Syntax *statement); // false: as outside kernels
Value snapshot(Interpreter *in, Value value);
void assign_in_kernel(Interpreter *in, const char *name, Value value);
void store_element(Interpreter *in, Value buffer, Value indices, Value value);
void run_kernel_if(Interpreter *in, const Syntax *statement, Expr *condition);
Block *add_loops(Interpreter *in, Block *block, Exprs extents, bool is_independent, Exprs *indices);

// calls.c
Value op_value(Interpreter *in, Schema *schema);
Value defined_function(Interpreter *in, const Syntax *definition);
Value find_global(Interpreter *in, const char *name); // none if there is no such thing
Value call_value(Interpreter *in, Value callee, const Arguments *arguments);
const Origin *new_origin(Interpreter *in, const char *name, const char *op);
Value call_node(Interpreter *in, Value callee, const Arguments *arguments, const char *name);
bool is_script_node(const Interpreter *in,
                    const Syntax *call); // a call of an op, in a graph's text
Value call_with(Interpreter *in, Value callee, const Value *values, int count);
void expect_positional(Interpreter *in, const char *callee, const Arguments *arguments, int least,
                       int most);
void add_argument(Interpreter *in, Arguments *arguments, const char *name, Value value);

// parameters.c: fitting values to a signature. `types` has one entry for each type variable.
Value *match_arguments(Interpreter *in, const Schema *schema, const Arguments *arguments);
void convert_arguments(Interpreter *in, const Schema *schema, Value *values, Type *types,
                       bool is_untyped);
bool is_call_on_untyped(const Schema *schema, const Value *values); // of an elementwise op
Value convert_results(Interpreter *in, const Schema *schema, Value results, const Type *types);

// builtins.c
Value find_builtin(Interpreter *in, const char *name); // none if there is no such thing

#endif
