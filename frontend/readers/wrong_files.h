// Files that are mistaken for a model or a tensor: what each is, and what to do with it.
#ifndef FUSEC_FRONTEND_READERS_WRONG_FILES_H
#define FUSEC_FRONTEND_READERS_WRONG_FILES_H

#include "ir/base/files.h"

// Each returns NULL if it does not know the bytes for what they are.

// What stands in the place of any kind of file: nothing, a download gone wrong, or a wrapper.
const char *explain_stand_in(Bytes bytes);

// The above, and other programs' models and data. No model that fusec reads opens like these.
const char *explain_wrong_model(Bytes bytes);

// ONNX in one of its text forms. Graph text must have been ruled out.
const char *explain_onnx_as_text(Bytes bytes);

extern const char saved_model_explanation[];

enum { PROGRAM_TAIL_BYTES = 1 << 16 };

bool ends_as_torch_program(Bytes bytes); // it looks at no more than that tail
bool is_text(Bytes bytes);
bool is_zip(Bytes bytes);

#endif
