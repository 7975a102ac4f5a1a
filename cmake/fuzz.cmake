# Builds fuzz_NAME from each tests/fuzz/NAME.c: with libFuzzer if FUSEC_FUZZ is on, and otherwise
# as a program that runs the files that it is given.
add_library(fuzz_support OBJECT tests/fuzz/support/harness.c)
target_link_libraries(fuzz_support PUBLIC fusec_core)
if(FUSEC_FUZZ)
  target_link_options(fuzz_support INTERFACE -fsanitize=fuzzer)
else()
  target_sources(fuzz_support PRIVATE tests/fuzz/support/replay.c)
endif()

file(GLOB fuzzers CONFIGURE_DEPENDS tests/fuzz/*.c)
foreach(fuzzer IN LISTS fuzzers)
  get_filename_component(name ${fuzzer} NAME_WE)
  add_executable(fuzz_${name} ${fuzzer})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support)
endforeach()
target_sources(fuzz_npz PRIVATE driver/cli/npz.c)
target_link_libraries(fuzz_npz PRIVATE PkgConfig::MINIZIP)

set(layer ${PROJECT_SOURCE_DIR}/tests/fuzz/support/layer.fuse)
add_custom_command(OUTPUT ${generated}/fuzz_layer.c ${generated}/fuzz_layer.h
  COMMAND fusec compile ${layer} --target portable --weights file -o ${generated}/fuzz_layer
          > ${generated}/fuzz_layer.log
  DEPENDS fusec ${layer} VERBATIM)
target_sources(fuzz_weights PRIVATE ${generated}/fuzz_layer.c ${generated}/fuzz_layer.h)
