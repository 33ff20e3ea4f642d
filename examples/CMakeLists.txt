# Builds the examples against an installed Rensha: cmake -S examples -B mine -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(rensha-examples C)

find_package(rensha 0.1 REQUIRED)

foreach(example demo thumbnail register motion)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE rensha::io) # or rensha::rensha, without files
endforeach()
