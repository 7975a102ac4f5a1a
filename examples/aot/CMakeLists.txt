# Ahead of time: the build turns the model into C, and the program needs nothing of fusec's to run.
cmake_minimum_required(VERSION 3.18)
project(aot C)
find_package(fusec REQUIRED)

fusec_add_model(standardise standardise.fuse OPTIONS --dim rows=1..64)
add_executable(aot main.c)
target_link_libraries(aot PRIVATE standardise)
