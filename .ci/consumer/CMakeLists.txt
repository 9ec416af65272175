cmake_minimum_required(VERSION 3.13)
project(consumer C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CCI REQUIRED IMPORTED_TARGET cci>=3)

add_executable(exchange exchange.c)
target_link_libraries(exchange PkgConfig::CCI)
