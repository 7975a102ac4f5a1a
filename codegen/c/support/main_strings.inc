/* Strings. A .npy file has them in cells of one width, as bytes or as Unicode, and any other file
 * has the model's own block of offsets and bytes. */

static size_t get_number(const unsigned char *at, int bytes, int is_big) {
    uint64_t number = 0;
    for (int i = 0; i < bytes; i++)
        number = number << 8 | at[is_big ? i : bytes - 1 - i];
    return number > SIZE_MAX ? SIZE_MAX : (size_t)number;
}

static void put_number(unsigned char *at, int bytes, uint64_t number) {
    for (int i = 0; i < bytes; i++)
        at[i] = (unsigned char)(number >> 8 * i);
}

static size_t offset_of(const unsigned char *block, size_t string) {
    return get_number(block + 8 * string, 8, 0);
}

/* Returns the bytes that it has written, or 0 if `code` is no character. */
static size_t put_utf8(unsigned char *at, size_t code) {
    size_t rest = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    if (code > 0x10ffff || code >> 11 == 0xd800 >> 11)
        return 0;
    at[0] = (unsigned char)(rest ? 0xff80U >> rest | code >> 6 * rest : code);
    for (size_t i = 1; i <= rest; i++)
        at[i] = (unsigned char)(0x80 | (code >> 6 * (rest - i) & 63));
    return rest + 1;
}

/* Returns the bytes that it has read, or 0 if they are not UTF-8. */
static size_t get_utf8(const unsigned char *at, size_t left, size_t *code) {
    size_t rest = (size_t)(*at >= 0xc0) + (*at >= 0xe0) + (*at >= 0xf0);
    unsigned char again[4];
    if (rest >= left)
        return 0;
    *code = rest ? *at & 63U >> rest : *at;
    for (size_t i = 1; i <= rest; i++)
        *code = *code << 6 | (at[i] & 63);
    return put_utf8(again, *code) == rest + 1 && memcmp(again, at, rest + 1) == 0 ? rest + 1 : 0;
}

static unsigned char *read_part(FILE *file, const char *path, size_t before, size_t bytes) {
    if (bytes > INT32_MAX || before > INT32_MAX - bytes)
        QUIT(FAILED, "%s: its strings are past the limit of 2 GiB", path);
    unsigned char *data = allocate(before + bytes);
    if (fread(data + before, 1, bytes, file) != bytes)
        QUIT(FAILED, "%s: too short for its strings", path);
    return data;
}

static unsigned char *read_cells(FILE *file, const char *path, int tensor, const int64_t *dims) {
    char fields[NPY_ROOM], *found = read_npy_fields(file, path);
    const char *type = strpbrk(found, "SU");
    int unit = type && *type == 'S' ? 1 : 4;
    long width = type ? strtol(type + 1, NULL, 10) : 1;
    if (width < 1 || width > INT32_MAX / 4)
        QUIT(FAILED, "%s: its strings cannot have %ld characters", path, width);
    int start = sprintf(fields, "{'descr': '%s%ld", unit == 1 ? "|S" : "<U", width);
    size_t count = describe_shape(tensor, dims, fields + start), size = (size_t)(width * unit);
    int is_big = match_npy_fields(path, found, fields);
    const unsigned char *cell =
        read_part(file, path, 0, count > INT32_MAX / size ? SIZE_MAX : count * size);
    unsigned char *block = allocate(8 * (count + 1) + count * size),
                  *bytes = block + 8 * (count + 1);
    for (size_t i = 0, end = 0; i < count; i++, cell += size) {
        size_t used = size;
        while (used && !cell[used - 1])
            used--;
        for (size_t at = 0; at < used; at += (size_t)unit) {
            bytes[end] = cell[at];
            size_t length = unit == 1 ? 1 : put_utf8(bytes + end, get_number(cell + at, 4, is_big));
            if (!length)
                QUIT(FAILED, "%s: string number %llu is not Unicode text", path,
                     (unsigned long long)i);
            end += length;
        }
        put_number(block + 8 * (i + 1), 8, end);
    }
    return block;
}

static unsigned char *read_block(FILE *file, const char *path, int tensor, const int64_t *dims) {
    char fields[NPY_ROOM];
    size_t count = describe_shape(tensor, dims, fields), header = 8 * (count + 1);
    const unsigned char *offsets = read_part(file, path, 0, header);
    return memcpy(read_part(file, path, header, offset_of(offsets, count)), offsets, header);
}

static void *read_strings(const char *path, int tensor, const int64_t *dims) {
    FILE *file = fopen(path, "rb");
    if (!file)
        QUIT(FAILED, "%s: %s", path, strerror(errno));
    void *block = (is_npy(path) ? read_cells : read_block)(file, path, tensor, dims);
    if (getc(file) != EOF)
        QUIT(FAILED, "%s: too long for its strings", path);
    fclose(file);
    return block;
}

/* Writes characters of `unit` bytes to `cell`, unless it is NULL. Returns their number, or SIZE_MAX
 * if they should be UTF-8 and are not. */
static size_t fill_cell(unsigned char *cell, int unit, const unsigned char *block, size_t count,
                        size_t string) {
    const unsigned char *bytes = block + 8 * (count + 1);
    size_t characters = 0, end = offset_of(block, string + 1);
    for (size_t at = offset_of(block, string); at < end; characters++) {
        size_t code = bytes[at], length = unit == 1 ? 1 : get_utf8(bytes + at, end - at, &code);
        if (!length)
            return SIZE_MAX;
        at += length;
        if (at == end && !code)
            QUIT(FAILED, "a string ends in a null byte, which .npy would lose; name another file");
        if (cell)
            put_number(cell + characters * (size_t)unit, unit, code);
    }
    return characters;
}

static size_t widest_cell(int unit, const unsigned char *block, size_t count) {
    size_t widest = 1;
    for (size_t i = 0; i < count; i++) {
        size_t width = fill_cell(NULL, unit, block, count, i);
        widest = width > widest ? width : widest;
    }
    return widest;
}

static void write_strings(const char *path, int tensor, const int64_t *dims, const void *block) {
    char fields[NPY_ROOM];
    size_t count = describe_shape(tensor, dims, fields);
    if (!is_npy(path)) {
        write_data(path, block, 8 * (count + 1) + offset_of(block, count), NULL);
        return;
    }
    int unit = widest_cell(4, block, count) == SIZE_MAX ? 1 : 4;
    size_t width = widest_cell(unit, block, count), size = width * (size_t)unit;
    if (width > SIZE_MAX / 8 / (count + 1))
        QUIT(FAILED, "out of memory");
    int start =
        sprintf(fields, "{'descr': '%s%llu", unit == 1 ? "|S" : "<U", (unsigned long long)width);
    describe_shape(tensor, dims, fields + start);
    unsigned char *cells = allocate(count * size);
    for (size_t i = 0; i < count; i++)
        fill_cell(cells + i * size, unit, block, count, i);
    write_data(path, cells, count * size, fields);
}
