# Just in time: the program links libfusec, and compiles the model as it runs.
cmake_minimum_required(VERSION 3.18)
project(jit C)
find_package(fusec REQUIRED)

add_executable(jit main.c)
target_link_libraries(jit PRIVATE fusec::fusec)
