// Addresses, reads and stores as LLVM instructions. A lane that is not in use touches no memory.
#include "codegen/executable.h"
#include "codegen/llvm/writer.h"

#include <inttypes.h>

Type llvm_memory_type(Type type) {
    return type == TYPE_BOOL ? TYPE_U8 : type;
}

static const char *element_type(LlvmWriter *w, const Buffer *buffer) {
    return llvm_type(w, llvm_memory_type(buffer->type), 1);
}

const char *llvm_invocation_field(LlvmWriter *w, size_t offset, const char *type) {
    const char *bytes = llvm_emit(w, "getelementptr i8, i8* %%invocation, i64 %zu", offset);
    const char *field = llvm_emit(w, "bitcast i8* %s to %s*", bytes, type);
    return llvm_emit(w, "load %s, %s* %s", type, type, field);
}

// The entry function finds a buffer again at each use, which keeps few values alive across calls.
static const char *find_bytes(LlvmWriter *w, const Buffer *buffer) {
    if (buffer->kind == BUFFER_WORKSPACE && !buffer->has_slot)
        return llvm_emit(w, "getelementptr i8, i8* %%workspace, i64 %" PRId64, buffer->offset);
    int index = buffer->index + (buffer->kind == BUFFER_OUTPUT ? w->program->inputs.count : 0);
    const char *table = buffer->kind == BUFFER_CONSTANT ? "%constants" : "%tensors";
    if (buffer->has_slot) {
        index = buffer->slot;
        table = "%slots";
    }
    const char *entry = llvm_emit(w, "getelementptr i8*, i8** %s, i64 %d", table, index);
    return llvm_emit(w, "load i8*, i8** %s", entry);
}

static const char *start_of(LlvmWriter *w, const Buffer *buffer) {
    if (map_get(&w->slots, buffer))
        return llvm_reload(w, buffer, element_type(w, buffer));
    const char *start = map_get(&w->operands, buffer);
    return start ? start
                 : llvm_emit(w, "bitcast i8* %s to %s*", find_bytes(w, buffer),
                             element_type(w, buffer));
}

// A vector of offsets gives a vector of addresses.
static const char *advance(LlvmWriter *w, const Buffer *buffer, const char *address, Operand offset,
                           bool is_inside) {
    const char *type = element_type(w, buffer);
    return llvm_emit(w, "getelementptr %s%s, %s* %s, %s", is_inside ? "inbounds " : "", type, type,
                     address, llvm_typed(w, offset));
}

const char *llvm_address(LlvmWriter *w, const Buffer *buffer, const Expr *offset, bool is_inside) {
    const char *start = start_of(w, buffer);
    if (is_integer(offset, 0) && offset->lanes == 1)
        return start;
    return advance(w, buffer, start, llvm_value(w, offset), is_inside && offset->range.lo >= 0);
}

// How the lanes of an OP_READ or OP_GATHER are reached.
typedef struct {
    const Expr *expr, *count;
    const Buffer *buffer;
    Type type; // in memory
    int lanes, alignment;
    int64_t stride; // 0 if it is not a constant
    bool is_full, is_contiguous;
} Place;

static Place describe_place(const Expr *expr) {
    Place place = {expr,
                   expr->operands[1],
                   expr->buffer,
                   llvm_memory_type(expr->type),
                   expr->lanes,
                   .alignment = type_size(expr->type),
                   .stride = expr->value.i};
    place.is_full = place.count->range.lo >= place.lanes;
    place.is_contiguous = place.lanes == 1 || (expr->op == OP_READ && place.stride == 1);
    return place;
}

// Of an OP_READ's first lane, or of the start from which an OP_GATHER counts.
static const char *first_address(LlvmWriter *w, const Place *place) {
    if (place->expr->op == OP_GATHER)
        return llvm_address(w, place->buffer, place->expr->operands[2], false);
    return llvm_address(w, place->buffer, place->expr->operands[0], place->count->range.lo > 0);
}

static const char *vector_address(LlvmWriter *w, const Place *place, const char *address) {
    if (place->lanes == 1)
        return address;
    return llvm_emit(w, "bitcast %s* %s to %s*", llvm_type(w, place->type, 1), address,
                     llvm_type(w, place->type, place->lanes));
}

// The address of one lane; `first` is from `first_address`.
static const char *lane_address(LlvmWriter *w, const Place *place, const char *first, int lane) {
    if (place->expr->op == OP_READ)
        return advance(w, place->buffer, first,
                       llvm_value(w, scale_by(w->ctx, stride_of_lanes(w->ctx, place->expr), lane)),
                       false);
    Operand offset = llvm_shuffle(w, llvm_value(w, place->expr->operands[0]), 1, lane, 0);
    return advance(w, place->buffer, first, offset, false);
}

// Which lanes are in use. Without mask registers, they are compared at the data's width.
static Operand lane_mask(LlvmWriter *w, const Place *place) {
    int lanes = place->lanes;
    Operand count = llvm_value(w, place->count);
    if (w->program->target->has_mask_registers && lanes >= 8 && lanes < 64) {
        const char *bits = llvm_emit(w, "shl i64 -1, %s", count.name);
        bits = llvm_emit(w, "xor i64 %s, -1", bits);
        bits = llvm_emit(w, "trunc i64 %s to i%d", bits, lanes);
        return (Operand){TYPE_BOOL, lanes,
                         llvm_emit(w, "bitcast i%d %s to <%d x i1>", lanes, bits, lanes)};
    }
    Type type = place->type == TYPE_F32   ? TYPE_I32
                : place->type == TYPE_F64 ? TYPE_I64
                                          : place->type;
    Operand counts = llvm_splat(w, llvm_cast(w, count, type), lanes);
    return llvm_compare(w, "icmp slt", llvm_sequence(w, type, lanes, 0, 1), counts);
}

// From `first_address`, in elements.
static Operand lane_distances(LlvmWriter *w, const Place *place) {
    Ctx *ctx = w->ctx;
    if (place->expr->op == OP_GATHER)
        return llvm_value(w, place->expr->operands[0]);
    Expr *strides = splat(ctx, stride_of_lanes(ctx, place->expr), place->lanes);
    return llvm_value(w, multiply(ctx, iota(ctx, TYPE_I64, place->lanes), strides));
}

// Calls llvm.masked.load, store, gather or scatter. `value` is NULL for a read.
static const char *access_masked(LlvmWriter *w, const Place *place, const Operand *value) {
    Ctx *ctx = w->ctx;
    int lanes = place->lanes;
    const char *vector = llvm_type(w, place->type, lanes), *address = first_address(w, place);
    const char *suffix = llvm_suffix(w, place->type, lanes), *name, *pointer;
    if (place->is_contiguous) {
        name =
            format_string(ctx, "llvm.masked.%s.%s.p0%s", value ? "store" : "load", suffix, suffix);
        pointer = format_string(ctx, "%s*", vector);
        address = vector_address(w, place, address);
    } else {
        name = format_string(ctx, "llvm.masked.%s.%s.v%dp0%s", value ? "scatter" : "gather", suffix,
                             lanes, llvm_suffix(w, place->type, 1));
        pointer = format_string(ctx, "<%d x %s*>", lanes, llvm_type(w, place->type, 1));
        address = advance(w, place->buffer, address, lane_distances(w, place), false);
    }
    const char *types = format_string(ctx, "%s, i32, <%d x i1>", pointer, lanes);
    const char *arguments = format_string(ctx, "%s %s, i32 %d, %s", pointer, address,
                                          place->alignment, llvm_typed(w, lane_mask(w, place)));
    if (!value) {
        llvm_declare(w, vector, name, format_string(ctx, "%s, %s", types, vector));
        return llvm_emit(w, "call %s @%s(%s, %s zeroinitializer)", vector, name, arguments, vector);
    }
    llvm_declare(w, "void", name, format_string(ctx, "%s, %s", vector, types));
    print(&w->body, "  call void @%s(%s %s, %s)\n", name, vector, value->name, arguments);
    return NULL;
}

// A single lane that may be out of use goes to `spare` instead, which needs no branch.
static const char *contiguous_address(LlvmWriter *w, const Place *place, const char *spare) {
    const char *address = vector_address(w, place, first_address(w, place));
    if (place->is_full)
        return address;
    const char *type = llvm_type(w, place->type, 1);
    Operand is_used = llvm_cast(w, llvm_value(w, place->count), TYPE_BOOL);
    spare = llvm_emit(w, "bitcast i64* %s to %s*", spare, type);
    return llvm_emit(w, "select i1 %s, %s* %s, %s* %s", is_used.name, type, address, type, spare);
}

static Operand load_from(LlvmWriter *w, const Place *place, const char *address, int lanes) {
    const char *type = llvm_type(w, place->type, lanes);
    return (Operand){
        place->type, lanes,
        llvm_emit(w, "load %s, %s* %s, align %d", type, type, address, place->alignment)};
}

static void store_to(LlvmWriter *w, const Place *place, const char *address, Operand value) {
    const char *type = llvm_type(w, place->type, value.lanes);
    print(&w->body, "  store %s %s, %s* %s, align %d\n", type, value.name, type, address,
          place->alignment);
}

// A whole vector from element `offset` past `first`.
static Operand load_vector(LlvmWriter *w, const Place *place, const char *first, int offset) {
    const char *address =
        advance(w, place->buffer, first, llvm_integer(w, TYPE_I64, 1, offset), false);
    return load_from(w, place, vector_address(w, place, address), place->lanes);
}

// Lanes that are apart, of a constant count. Single loads are no slower than a gather instruction.
static Operand read_apart(LlvmWriter *w, const Place *place) {
    int lanes = place->lanes;
    const char *first = first_address(w, place);
    if (place->is_full && place->stride == -1)
        return llvm_shuffle(w, load_vector(w, place, first, 1 - lanes), lanes, lanes - 1, -1);
    Operand result = llvm_integer(w, place->type, lanes, 0);
    for (int l = 0; l < lanes && l < place->count->range.lo; l++) {
        Operand lane = load_from(w, place, lane_address(w, place, first, l), 1);
        result.name = llvm_emit(w, "insertelement %s, %s, i32 %d", llvm_typed(w, result),
                                llvm_typed(w, lane), l);
    }
    return result;
}

static bool needs_mask(const Place *place) {
    if (place->lanes == 1 || place->is_full)
        return false;
    return place->is_contiguous || !is_constant(place->count);
}

Operand llvm_read(LlvmWriter *w, const Expr *expr) {
    Place place = describe_place(expr);
    Operand value = {place.type, place.lanes, NULL};
    if (needs_mask(&place))
        value.name = access_masked(w, &place, NULL);
    else if (place.is_contiguous)
        value = load_from(w, &place, contiguous_address(w, &place, "@zero"), place.lanes);
    else
        value = read_apart(w, &place);
    return llvm_cast(w, value, expr->type);
}

void llvm_store(LlvmWriter *w, const Expr *expr, Operand value) {
    Place place = describe_place(expr);
    value = llvm_cast(w, value, place.type);
    if (needs_mask(&place)) {
        access_masked(w, &place, &value);
    } else if (place.is_contiguous) {
        store_to(w, &place, contiguous_address(w, &place, "%sink"), value);
    } else {
        const char *first = first_address(w, &place);
        for (int l = 0; l < place.lanes && l < place.count->range.lo; l++) {
            const char *address = lane_address(w, &place, first, l);
            store_to(w, &place, address, llvm_shuffle(w, value, 1, l, 0));
        }
    }
}
