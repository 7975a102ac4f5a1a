#include "ir/target/family.h"

#include "ir/base/collections.h"
#include "ir/target/architecture.h"

#include <strings.h>

static const Family families[] = {
    {"x86-64", {"avx512vnni", "avx512", "avxvnni", "avx2", "sse2"}},
    {"aarch64", {"neon-dot", "neon"}},
};

const Family *nth_family(int n) {
    return n < COUNT(families) ? &families[n] : NULL;
}

const Family *find_family(const char *name) {
    int n = 0;
    while (nth_family(n) && strcasecmp(nth_family(n)->name, name) != 0)
        n++;
    return nth_family(n);
}

const Target *nth_member(const Family *family, int n) {
    return n < MOST_IN_FAMILY && family->members[n] ? find_target(family->members[n]) : NULL;
}

const Target *member_for_host(const Family *family) {
    for (int n = 0; nth_member(family, n); n++)
        if (host_supports(nth_member(family, n)))
            return nth_member(family, n);
    return nth_member(family, 0);
}

bool adds_only_dots(const Target *better, const Target *plainer) {
    for (const Instruction *row = better->architecture->instructions; row->bytes; row++)
        if (row->op != OP_DOT && has_features(better, row->needs) &&
            !has_features(plainer, row->needs))
            return false;
    return better->vector_bytes == plainer->vector_bytes && better->registers == plainer->registers;
}
