# A project of its own, as any user's is. Within Rankle's build there is nothing to do: target.ini serves.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  return()
endif()

cmake_minimum_required(VERSION 3.20)
project(RankleOneDNN LANGUAGES C CXX)

find_package(Rankle REQUIRED)
find_library(DNNL dnnl REQUIRED)
rankle_add_target(onednn SOURCES adapter.c operand.c primitive.c LIBRARIES "${DNNL}"
  HARNESSES average_pool conv conv_transpose matmul max_pool softmax)
