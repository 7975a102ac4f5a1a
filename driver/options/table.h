// The one table of options. The command line's flags and help, fusec_set, the disk cache's key and
// Python's keywords all come from it, so a new option is one row.
#ifndef FUSEC_DRIVER_OPTIONS_TABLE_H
#define FUSEC_DRIVER_OPTIONS_TABLE_H

struct Ctx;
struct Settings;

// What an option takes. Those from FORM_WORDS on add to their earlier values; the rest replace
// them.
typedef enum {
    FORM_WORD,   // --threads 2
    FORM_SWITCH, // --exact, which the library is given as "on" or "off"
    FORM_FILE,   // --init net.pb
    FORM_FOLDER, // --cache DIR, or --cache off
    FORM_WORDS,  // --outputs a,b
    FORM_FILES,  // --schema a.yaml --schema b.yaml
    FORM_RANGES, // --dim n=1..8
    FORM_SHAPES, // --shape x=1x3
    FORM_PAIRS,  // --state past=present
    FORM_ARRAYS  // --bind x=x.npy
} OptionForm;

// The work that an option bears on, which decides the commands that take it.
enum { FOR_ANY_WORK = 1, FOR_MODELS = 2, FOR_RUNNING = 4, FOR_WRITING_C = 8 };

// How an option enters the disk cache's key. A row that does not say gets the safe choice.
typedef enum {
    KEY_VALUE,
    KEY_CONTENTS, // it names a file, and cache.c digests what was read from that
    KEY_NONE      // it cannot affect the code
} OptionKey;

typedef struct {
    const char *name;
    OptionForm form;
    unsigned purpose;
    // Fails on a wrong value, and may then leave `settings` half changed. `value` lasts as they do.
    void (*set)(struct Ctx *ctx, struct Settings *settings, const char *value);
    const char *placeholder, *summary; // for --help; a switch has no placeholder
    const char *keyword;               // in Python, unless it is the name with `_` for `-`
    OptionKey key;
} Option;

const Option *nth_option(int n); // NULL past the last

#endif
