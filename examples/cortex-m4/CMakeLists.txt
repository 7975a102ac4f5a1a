# The program of ./run, as a cross build:
#   cmake -S . -B build --toolchain toolchain.cmake -DCMAKE_BUILD_TYPE=RelWithDebInfo
cmake_minimum_required(VERSION 3.18)
project(board C)
find_package(fusec REQUIRED)

fusec_add_model(digits ../digits/digits_int8.tflite OPTIONS --max-workspace 1024)
add_executable(digits.elf board.c main.c)
target_link_libraries(digits.elf PRIVATE digits)
target_link_options(digits.elf PRIVATE -nostartfiles --specs=nano.specs -T ${PROJECT_SOURCE_DIR}/board.ld)
