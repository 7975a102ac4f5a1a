# Builds the frozen clients with every name of the installed package.
cmake_minimum_required(VERSION 3.18)
project(clients C)
find_package(fusec REQUIRED)

add_executable(shared_client ../library_client.c)
target_link_libraries(shared_client PRIVATE fusec::fusec)
add_executable(static_client ../library_client.c)
target_link_libraries(static_client PRIVATE fusec::static)

fusec_add_model(plain ../scale.fuse OPTIONS --schema ../ops.yaml --dim n=2 --outputs y)
fusec_add_model(threaded ../scale.fuse NAME full THREADS 2
  OPTIONS --schema ../ops.yaml --dim n=1..2 --weights file --target portable
  DEPENDS ../ops.yaml)
add_executable(generated_client ../generated_client.c)
target_link_libraries(generated_client PRIVATE plain threaded)

add_custom_target(version ALL COMMAND fusec::compiler --version)
