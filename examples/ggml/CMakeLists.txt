cmake_minimum_required(VERSION 3.20)
project(Ggml LANGUAGES C)

find_path(GGML_INCLUDE ggml.h REQUIRED)
find_library(GGML_BASE ggml-base REQUIRED)
find_library(GGML_CPU ggml-cpu REQUIRED)
include_directories(SYSTEM "${GGML_INCLUDE}")

find_package(Rankle REQUIRED)
rankle_add_target(ggml SOURCES adapter.c LIBRARIES "${GGML_BASE}" "${GGML_CPU}")
