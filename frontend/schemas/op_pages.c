// An op's page.
#include "frontend/schemas/schema.h"

#include <string.h>

static void print_trimmed(Text *text, const char *chars) {
    size_t length = strlen(chars);
    while (length && chars[length - 1] == '\n')
        length--;
    print(text, "%.*s\n", (int)length, chars);
}

static void print_claim(Text *text, const char *label, const SourceExcerpt *claim) {
    if (!claim)
        return;
    bool is_block = strchr(claim->chars, '\n') != NULL;
    print(text, "- %s:%s", label, is_block ? "\n```\n" : " ");
    print_trimmed(text, claim->chars);
    print(text, "%s", is_block ? "```\n" : "");
}

static void print_facts(Text *text, const Schema *schema) {
    if (schema->constraints.count || schema->pairs.count || schema->like || schema->gradient)
        print(text, "\n");
    FOR_EACH (TypeConstraint, constraint, schema->constraints) {
        print(text, "- %s:", constraint->name);
        for (int i = 0; i < constraint->members.count; i++)
            print(text, "%s %s", i ? "," : "", constraint->members.items[i]);
        print(text, "\n");
    }
    FOR_EACH (SourceExcerpt, pair, schema->pairs)
        print(text, "%s%s%s", pair_at ? ", " : "- In place: ", pair->chars,
              pair_at + 1 < schema->pairs.count ? "" : "\n");
    print_claim(text, "Like", schema->like);
    print_claim(text, "Gradient", schema->gradient);
}

static void print_entry(Text *text, const Schema *schema) {
    print(text, "## %s", schema->full_name);
    if (schema->since)
        print(text, ", from version %d", schema->since);
    if (schema->until)
        print(text, "%s up to version %d", schema->since ? "" : ",", schema->until);
    print(text, "\n\n```\n%s", schema->name);
    print_trimmed(text, schema->signature_source->chars);
    print(text, "```\n");
    if (schema->doc) {
        print(text, "\n");
        print_trimmed(text, schema->doc);
    }
    print_facts(text, schema);
    print(text, "\nMeaning:\n\n```\n");
    print_trimmed(text, schema->body_source->chars);
    print(text, "```\n");
    if (!schema->examples.count)
        return;
    print(text, "\nExamples:\n\n```\n");
    FOR_EACH (SourceExcerpt, example, schema->examples)
        print_trimmed(text, example->chars);
    print(text, "```\n");
}

void print_op_page(Text *text, Schemas *schemas, const char *name) {
    SchemaList entries = supported_entries(schemas, name);
    for (int i = 0; i < entries.count; i++) {
        print(text, "%s", i ? "\n" : "");
        print_entry(text, entries.items[i]);
    }
}
