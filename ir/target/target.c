// Finds targets among those of every architecture, and says which of them this processor runs.
#include "ir/base/text.h"
#include "ir/target/architecture.h"
#include "ir/target/family.h"

#include <string.h>

static void read_nothing(uint32_t words[MOST_HOST_WORDS]) {
    (void)words;
}

static const Architecture any_architecture;

static const Target portable_targets[] = {
    {"portable", &any_architecture,
     .registers = 9, // a Cortex-M has 14, and a loop needs the other 5 for its addresses
     .machine = &small_core, .has_32_bit_indices = true, .is_iso_c = true,
     .is_byte_order_neutral = true},
    {0},
};

static const Architecture any_architecture = {
    .targets = portable_targets,
    .features = (const Feature[]){{0}},
    .instructions = (const Instruction[]){{0}},
    .read_host = read_nothing,
};

const Architecture *const architectures[] = {&x86_architecture,      &arm_architecture,
                                             &cortex_m_architecture, &wasm_architecture,
                                             &any_architecture,      NULL};

const Target *nth_target(int n) {
    for (const Architecture *const *architecture = architectures; *architecture; architecture++)
        for (const Target *target = (*architecture)->targets; target->name; target++)
            if (n-- == 0)
                return target;
    return NULL;
}

const Target *find_target(const char *name) {
    if (strcmp(name, "native") == 0)
        return native_target();
    int n = 0;
    while (nth_target(n) && strcmp(nth_target(n)->name, name) != 0)
        n++;
    return nth_target(n);
}

const Target *native_target(void) {
    int n = 0;
    while (!host_supports(nth_target(n)))
        n++;
    return nth_target(n);
}

const Target *scalar_target(void) {
    return &portable_targets[0];
}

const char *target_names(Ctx *ctx, const char *separator) {
    Text text = {.ctx = ctx};
    for (int n = 0; nth_target(n); n++)
        print(&text, "%s%s", n ? separator : "", nth_target(n)->name);
    for (int n = 0; nth_family(n); n++)
        print(&text, "%s%s", separator, nth_family(n)->name);
    return text_string(&text);
}

static Features with_implied(const Architecture *architecture, Features given) {
    Features all = given;
    for (const Feature *feature = architecture->features; feature->name; feature++)
        if (given & feature->flag)
            all |= feature->implies;
    return all == given ? all : with_implied(architecture, all);
}

bool has_features(const Target *target, Features features) {
    return (with_implied(target->architecture, target->features) & features) == features;
}

bool has_fma(const Target *target) {
    return !target || target->has_fma;
}

bool host_supports(const Target *target) {
    const Architecture *architecture = target->architecture;
    if (!architecture->read_host)
        return false;
    uint32_t words[MOST_HOST_WORDS] = {0};
    architecture->read_host(words);
    for (const Feature *feature = architecture->features; feature->name; feature++)
        if (has_features(target, feature->flag) &&
            !(words[feature->host_word] >> feature->host_bit & 1))
            return false;
    return true;
}

const char *feature_names(Ctx *ctx, const Target *target, const char *prefix) {
    Text text = {.ctx = ctx};
    for (const Feature *feature = target->architecture->features; feature->name; feature++)
        if (has_features(target, feature->flag))
            print(&text, "%s%s%s", text.length ? "," : "", prefix, feature->name);
    return text_string(&text);
}
