# Writes OUTPUT, a C file that holds each of FILES (relative to ROOT) as an EmbeddedFile of TABLE.
set(arrays "")
set(rows "")
set(number 0)
string(REPLACE "," ";" FILES "${FILES}")
foreach(path IN LISTS FILES)
  file(READ "${ROOT}/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${number}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${path}\", (const char *)file${number}, sizeof file${number} - 1},\n")
  math(EXPR number "${number} + 1")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"ir/base/embedded.h\"\n${arrays}const EmbeddedFile ${TABLE}[] = {\n${rows}    {0}};\n")
