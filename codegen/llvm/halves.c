// Conversions to and from f16. A target with vectors has instructions or stand-ins for them. On any
// other, LLVM would call a function of its own run-time library, so they are spelled out.
#include "codegen/llvm/writer.h"

// clang-format off
static const char from_half[] =
    "%code = zext i16 %a to i32\n"
    "%size = and i32 %code, 32767\n"
    "%widened = shl i32 %size, 13\n"
    "%is_finite = icmp ult i32 %size, 31744\n"
    "%bias = select i1 %is_finite, i32 u0x38000000, i32 u0x70000000\n"
    "%normal = add i32 %widened, %bias\n"
    "%steps = sitofp i32 %size to float\n"
    "%small = fdiv float %steps, 16777216.0\n"
    "%subnormal = bitcast float %small to i32\n"
    "%is_small = icmp ult i32 %size, 1024\n"
    "%number = select i1 %is_small, i32 %subnormal, i32 %normal\n"
    "%is_nan = icmp ugt i32 %size, 31744\n"
    "%quiet = or i32 %normal, u0x00400000\n"
    "%positive = select i1 %is_nan, i32 %quiet, i32 %number\n"
    "%top = xor i32 %code, %size\n"
    "%sign = shl i32 %top, 16\n"
    "%bits = or i32 %positive, %sign\n"
    "%result = bitcast i32 %bits to float";

// Adding 0.5 leaves a rounded subnormal in the low bits.
static const char to_half[] =
    "%bits = bitcast float %a to i32\n"
    "%size = and i32 %bits, u0x7fffffff\n"
    "%positive = bitcast i32 %size to float\n"
    "%lifted = fadd float %positive, 0.5\n"
    "%subnormal = bitcast float %lifted to i32\n"
    "%kept = lshr i32 %size, 13\n"
    "%odd = and i32 %kept, 1\n"
    "%rebiased = sub i32 %size, u0x37fff001\n"
    "%rounded = add i32 %rebiased, %odd\n"
    "%normal = lshr i32 %rounded, 13\n"
    "%payload = and i32 %kept, 1023\n"
    "%nan = or i32 %payload, 32256\n"
    "%is_nan = icmp ugt i32 %size, u0x7f800000\n"
    "%beyond = select i1 %is_nan, i32 %nan, i32 31744\n"
    "%is_small = icmp ult i32 %size, u0x38800000\n"
    "%within = select i1 %is_small, i32 %subnormal, i32 %normal\n"
    "%fits = icmp ult i32 %size, u0x47800000\n"
    "%code = select i1 %fits, i32 %within, i32 %beyond\n"
    "%top = xor i32 %bits, %size\n"
    "%sign = lshr i32 %top, 16\n"
    "%whole = or i32 %code, %sign\n"
    "%result = trunc i32 %whole to i16";
// clang-format on

Operand llvm_convert_half(LlvmWriter *w, Op op, Operand a) {
    bool narrows = op == OP_TO_HALF;
    Operand result = {narrows ? TYPE_U16 : TYPE_F32, a.lanes, NULL};
    if (!w->program->target->vector_bytes) {
        result.name = llvm_paste(w, narrows ? to_half : from_half, &a);
        return result;
    }
    const char *half = a.lanes == 1 ? "half" : format_string(w->ctx, "<%d x half>", a.lanes);
    const char *value =
        llvm_emit(w, "%s %s to %s", narrows ? "fptrunc" : "bitcast", llvm_typed(w, a), half);
    result.name = llvm_emit(w, "%s %s %s to %s", narrows ? "bitcast" : "fpext", half, value,
                            llvm_type(w, result.type, a.lanes));
    return result;
}
