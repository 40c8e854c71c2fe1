# Built apart from Mane, against an installation or a build folder:
#   cmake -S plugins/examples -B build-examples -DCMAKE_PREFIX_PATH=$PWD/build
cmake_minimum_required(VERSION 3.20)
project(ManeExamples LANGUAGES C)

find_package(Mane REQUIRED)
enable_testing()

mane_add_plugin(ceiling ceiling.c)
mane_add_plugin(shrink shrink.c)
mane_add_plugin(lag lag.c)
mane_add_plugin(vortex vortex.c)
mane_add_plugin(raster raster.c)
