# Writes OUTPUT, a C file with a digest of FILES. The disk cache keeps builds apart by it.
string(REPLACE "," ";" FILES "${FILES}")
set(digests "")
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" digest)
  string(APPEND digests "${digest}")
endforeach()
string(SHA256 digest "${digests}")
file(WRITE "${OUTPUT}" "const char source_digest[] = \"${digest}\";\n")
