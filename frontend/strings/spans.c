// The builtins between strings and their bytes. docs/schemas.md describes each.
#include "frontend/strings/strings.h"

#include <string.h>

typedef Expr *(*PoolRule)(Interpreter *in, const StringPool *pool, Expr *place);

// Applies `rule` in the pool that the high bits of `tagged` name, to its low bits.
static Expr *in_own_pool(Interpreter *in, StringPools pools, Expr *tagged, PoolRule rule) {
    Ctx *ctx = in->ctx;
    if (pools.count == 1) {
        Expr *low_bits = integer(ctx, (INT64_C(1) << POOL_SHIFT) - 1);
        return rule(in, pools.items[0], binary(ctx, OP_AND, tagged, low_bits));
    }
    int half = pools.count / 2;
    StringPools low = {.items = pools.items, .count = half};
    StringPools high = {.items = pools.items + half, .count = pools.count - half};
    Expr *is_low = less(ctx, tagged, integer(ctx, high.items[0]->number << POOL_SHIFT));
    Expr *if_low = in_own_pool(in, low, tagged, rule);
    return choose(ctx, is_low, if_low, in_own_pool(in, high, tagged, rule));
}

static Expr *nearest(Interpreter *in, Value tensor, Expr *place) {
    return element_or(in, flatten_tensor(in, tensor), untyped(place), none_value()).expr;
}

static Expr *address_in(Interpreter *in, const StringPool *pool, Expr *place) {
    return offset_by(in->ctx, nearest(in, pool->starts, place), pool->number << POOL_SHIFT);
}

static Expr *length_in(Interpreter *in, const StringPool *pool, Expr *place) {
    return nearest(in, pool->lengths, place);
}

static Expr *byte_in(Interpreter *in, const StringPool *pool, Expr *place) {
    if (pool->size.kind != VALUE_NONE)
        place = minimum(in->ctx, place, offset_by(in->ctx, as_index(in, pool->size), -1));
    return element_or(in, pool->bytes, untyped(place), none_value()).expr;
}

static Value run_byte(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 1, 1);
    const StringPools *pools = self->subject;
    Expr *address = as_index(in, arguments->values.items[0]);
    if (!pools->count)
        return typed(number(in->ctx, TYPE_U8, 0));
    return typed(in_own_pool(in, *pools, address, byte_in));
}

typedef struct {
    Value strings;
    StringPools pools;
} SpanSource;

static Value span_of_element(Interpreter *in, const Exprs *indices, void *state) {
    const SpanSource *source = state;
    Ctx *ctx = in->ctx;
    Expr *handle = cast(ctx, TYPE_I64, element_at(in, source->strings, indices->items).expr);
    Expr *zero = integer(ctx, 0), *address = zero, *length = zero;
    if (source->pools.count) {
        address = in_own_pool(in, source->pools, handle, address_in);
        length = choose(ctx, binary(ctx, OP_EQ, handle, zero), zero,
                        in_own_pool(in, source->pools, handle, length_in));
    }
    Value span[] = {typed(address), typed(length)};
    return (Value){.kind = VALUE_RESULTS, .items = COPY_ARRAY(ctx, Value, span, 2), .count = 2};
}

static Value longest_of(Interpreter *in, StringPools pools) {
    int64_t longest = 0;
    FOR_EACH (StringPool, pool, pools) {
        if (pool->longest == UNKNOWN_LENGTH)
            return none_value();
        longest = pool->longest > longest ? pool->longest : longest;
    }
    return integer_value(in, longest);
}

static Value expect_tensor_of(Interpreter *in, Value value, Type type) {
    if (in_scalar_code(in))
        reject(in, "strings can only be moved in a kernel or in index notation; see string_spans");
    value = as_tensor(in, value, type);
    if (value.type != type)
        reject_value(in, format_string(in->ctx, "a tensor of %s", type_name(type)), value);
    return value;
}

// string_spans(X) -> Starts, Lengths, byte, longest
static Value run_spans(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 1, 1);
    Value strings = expect_tensor_of(in, arguments->values.items[0], TYPE_STRING);
    StringPools pools = pools_of(in, strings);
    if (!are_at_hand(in, pools))
        reject(in, "strings that a loop makes can leave it as its state, but cannot be stacked");
    Values results = {0};
    if (pools.count == 1 && pools.items[0]->handles.node == strings.node) {
        PUSH(in->ctx, results, pools.items[0]->starts); // with one pool, no address needs a number
        PUSH(in->ctx, results, pools.items[0]->lengths);
    } else {
        Value spans =
            define_tensor(in, shape_of(strings), span_of_element, &(SpanSource){strings, pools});
        splice(in, &results, spread_results(in, spans));
    }
    Callable byte = {"byte", run_byte, COPY_ARRAY(in->ctx, StringPools, &pools, 1), NULL};
    PUSH(in->ctx, results, function_value(in, byte));
    PUSH(in->ctx, results, longest_of(in, pools));
    return gathered(VALUE_RESULTS, results);
}

// strings_at(Bytes, Starts, Lengths, longest, Size)
static Value run_strings_at(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 3, 5);
    const Value *values = arguments->values.items;
    StringPool pool = {.longest = UNKNOWN_LENGTH};
    pool.bytes = flatten_tensor(in, expect_tensor_of(in, values[0], TYPE_U8));
    pool.starts = expect_tensor_of(in, values[1], TYPE_I64);
    pool.lengths = conform_tensor(in, expect_tensor_of(in, values[2], TYPE_I64),
                                  shape_of(pool.starts), "the lengths of strings");
    if (arguments->values.count > 3 && values[3].kind != VALUE_NONE) {
        int64_t longest = as_index(in, values[3])->range.hi;
        pool.longest = longest >= 0 && longest < LEAST_UNBOUNDED ? longest : UNKNOWN_LENGTH;
    }
    if (arguments->values.count > 4)
        pool.size = expect_tensor_of(in, values[4], TYPE_I64);
    return add_pool(in, pool);
}

// found_size(size, most, suffix). Unlike `dim`, it asks for a bound at once, and under one name.
static Value run_found_size(Interpreter *in, const Callable *self, const Arguments *arguments) {
    expect_positional(in, self->name, arguments, 3, 3);
    if (in_scalar_code(in))
        reject(in, "a size must be found outside kernels and index notation");
    const Value *values = arguments->values.items;
    Expr *size = with_known_elements(in, as_index(in, values[0]));
    if (is_constant(size))
        return untyped(size);
    const char *name =
        format_string(in->ctx, "%s_%s", in->value_name, expect_string(in, values[2]));
    if (values[1].kind != VALUE_NONE && as_index(in, values[1])->range.hi < LEAST_UNBOUNDED)
        return call_core(in, "dim",
                         (Value[]){values[0], integer_value(in, 0), values[1], string_value(name)},
                         4);
    int64_t bound = choose_bound(in, name);
    check_bound(in, size, name, bound);
    Expr *symbol =
        name_size(in->graph, name, maximum(in->ctx, size, integer(in->ctx, 0)), (Range){0, bound});
    map_put(in->ctx, &in->invented, symbol, symbol);
    return untyped(symbol);
}

Value find_string_builtin(Interpreter *in, const char *name) {
    static const Callable builtins[] = {{.name = "string_spans", .run = run_spans},
                                        {.name = "strings_at", .run = run_strings_at},
                                        {.name = "found_size", .run = run_found_size}};
    for (int i = 0; i < COUNT(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return function_value(in, builtins[i]);
    return none_value();
}

Value call_core(Interpreter *in, const char *op, const Value *values, int count) {
    return call_with(in, find_global(in, op), values, count);
}
