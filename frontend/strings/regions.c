// Takes strings out of a branch, or from one step of a loop to the next.
#include "frontend/strings/strings.h"

enum { STRING_PARTS = 3 }; // bytes, starts and lengths

bool are_at_hand(const Interpreter *in, StringPools pools) {
    FOR_EACH (StringPool, pool, pools) {
        bool is_here = !pool->region || pool->region == in->graph->region;
        for (const Node *outer = in->graph->parent; outer; outer = outer->parent)
            is_here |= pool->region == outer->region;
        if (!is_here)
            return false;
    }
    return true;
}

bool brings_other_pools(Interpreter *in, Value before, Value after) {
    if (!holds_strings(before) || !holds_strings(after))
        return false;
    StringPools known = pools_of(in, before), found = pools_of(in, after);
    int shared = 0;
    FOR_EACH (StringPool, pool, known)
        shared += shared < found.count && found.items[shared] == pool;
    return shared < found.count;
}

Value take_strings_apart(Interpreter *in, Value strings) {
    Value parts = call_core(in, "joined_bytes", &strings, 1);
    return (Value){
        .kind = VALUE_LIST, .type = TYPE_STRING, .items = parts.items, .count = STRING_PARTS};
}

bool are_strings_apart(Value value) {
    return value.kind == VALUE_LIST && value.type == TYPE_STRING;
}

Value put_strings_together(Interpreter *in, Value parts) {
    return call_core(in, "strings_at", parts.items, STRING_PARTS);
}
