cmake_minimum_required(VERSION 3.16)
project(tally C CXX)

add_library(squares SHARED squares.c)
target_precompile_headers(squares PRIVATE tally.h)
add_library(tally STATIC tally.c)
add_executable(prog main.cpp)
target_link_libraries(prog squares tally)
