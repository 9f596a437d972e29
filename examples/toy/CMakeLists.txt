cmake_minimum_required(VERSION 3.20)
project(Toy LANGUAGES C CXX)

add_library(toy toy.c)
target_link_libraries(toy PRIVATE m)

find_package(Rankle REQUIRED)
rankle_add_target(toy SOURCES adapter.c LIBRARIES toy HARNESSES relu softmax matmul)
