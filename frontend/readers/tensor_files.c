// Reads a file of data in either format, and writes ONNX's.
#include "frontend/readers/tensor_files.h"

#include "frontend/readers/onnx_tensor.h"
#include "frontend/readers/protobuf.h"
#include "frontend/readers/wrong_files.h"

// What a sequence or an optional holds.
enum { HOLDS_TENSOR = 1, HOLDS_SEQUENCE = 3 };

static _Noreturn void refuse_data(Ctx *ctx, Bytes bytes, const char *message_name) {
    if (is_zip(bytes))
        fail(ctx, "this is a .npz or zip archive, which only -i takes; give one array as .npy");
    if (explain_stand_in(bytes))
        fail(ctx, "%s", explain_stand_in(bytes));
    fail(ctx, "neither a .npy file nor an ONNX %s, or one that is cut short", message_name);
}

static void *unpack(Ctx *ctx, const ProtobufCMessageDescriptor *descriptor, Bytes bytes) {
    void *message = unpack_message(ctx, descriptor, bytes);
    if (!message)
        refuse_data(ctx, bytes, descriptor->short_name);
    return message;
}

static Arrays read_pb(TensorSource *source, Bytes bytes, const ModelInput *declared) {
    Ctx *ctx = source->ctx;
    const Onnx__Tensor *tensor = NULL;
    const Onnx__Sequence *sequence = NULL;
    if (declared->is_optional) {
        const Onnx__Optional *optional = unpack(ctx, &onnx__optional__descriptor, bytes);
        tensor = optional->tensor;
        sequence = optional->sequence;
    } else if (declared->is_sequence) {
        sequence = unpack(ctx, &onnx__sequence__descriptor, bytes);
    } else {
        tensor = unpack(ctx, &onnx__tensor__descriptor, bytes);
        if (!tensor->has_element_type)
            refuse_data(ctx, bytes, "Tensor");
    }
    Arrays arrays = {0};
    if (tensor)
        PUSH(ctx, arrays, decode_tensor(source, tensor));
    for (size_t i = 0; sequence && i < sequence->n_tensors; i++)
        PUSH(ctx, arrays, decode_tensor(source, sequence->tensors[i]));
    return arrays;
}

Arrays parse_tensor_file(Ctx *ctx, const char *path, Bytes bytes, const ModelInput *declared) {
    Arrays arrays = {0};
    enter_place(ctx, path);
    if (is_npy(bytes))
        PUSH(ctx, arrays, read_npy(ctx, bytes, declared->type));
    else
        arrays = read_pb(&(TensorSource){.ctx = ctx, .path = path}, bytes, declared);
    leave_place(ctx);
    return arrays;
}

Arrays read_tensor_file(Ctx *ctx, const char *path, const ModelInput *declared) {
    return parse_tensor_file(ctx, path, read_file(ctx, path), declared);
}

void write_pb(Ctx *ctx, FILE *stream, const ModelInput *declared, Arrays arrays) {
    bool is_sequence = declared->is_sequence || arrays.count > 1;
    Onnx__Sequence sequence = ONNX__SEQUENCE__INIT;
    sequence.name = (char *)declared->name;
    sequence.has_kind = true;
    sequence.kind = HOLDS_TENSOR;
    sequence.tensors = NEW_ARRAY(ctx, Onnx__Tensor *, arrays.count + 1);
    FOR_EACH (Array, array, arrays)
        sequence.tensors[sequence.n_tensors++] =
            encode_tensor(ctx, is_sequence ? NULL : declared->name, array);
    if (declared->is_optional || (!is_sequence && !arrays.count)) {
        Onnx__Optional optional = ONNX__OPTIONAL__INIT;
        optional.name = sequence.name;
        optional.has_kind = arrays.count > 0;
        optional.kind = is_sequence ? HOLDS_SEQUENCE : HOLDS_TENSOR;
        optional.sequence = is_sequence && arrays.count ? &sequence : NULL;
        optional.tensor = is_sequence ? NULL : sequence.tensors[0];
        write_message(stream, &optional.base);
    } else {
        write_message(stream, is_sequence ? &sequence.base : &sequence.tensors[0]->base);
    }
}
