# The optional Python module, and the package that does most of its work. Neither links Python.
option(MANE_PYTHON "Build the Python module, if Python's development files are found" ON)
if(NOT MANE_PYTHON)
  return()
endif()

# The system's Python, not whichever a shell has put first, unless Python3_EXECUTABLE names one.
if(NOT Python3_EXECUTABLE AND EXISTS /usr/bin/python3)
  set(Python3_EXECUTABLE /usr/bin/python3)
endif()
find_package(Python3 3.11 QUIET COMPONENTS Interpreter Development.Embed)
if(NOT Python3_FOUND)
  message(WARNING "Python operators and scripts are left out; they need python3-dev")
  return()
endif()
file(REAL_PATH ${Python3_LIBRARIES} library)
# Debian's soname ends in .1.0, and conda's too; the plain name comes only with the headers.
file(GLOB versioned ${library}.1.0)
if(versioned)
  set(library ${versioned})
endif()

set(destination lib/mane/python)
file(GLOB package CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/mane/*.py
     ${PROJECT_SOURCE_DIR}/python/mane/py.typed)
set(digest "")
foreach(file IN LISTS package)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${PROJECT_BINARY_DIR}/${destination}/mane/${name} COPYONLY)
  file(READ ${file} text)
  string(SHA256 digest "${digest}${text}")
endforeach()
configure_file(console.in ${PROJECT_BINARY_DIR}/${destination}/console @ONLY)
install(FILES ${package} DESTINATION ${destination}/mane)
install(PROGRAMS ${PROJECT_BINARY_DIR}/${destination}/console DESTINATION ${destination})

mane_add_operator(python LIBRARIES ${CMAKE_DL_LIBS})
target_include_directories(op_python SYSTEM PRIVATE ${Python3_INCLUDE_DIRS})
target_compile_definitions(op_python PRIVATE PYTHON_LIBRARY="${library}"
                           PYTHON_PROGRAM="${Python3_EXECUTABLE}" PACKAGE_DIGEST="${digest}")
# The interpreter outlives every engine, and keeps pointers into the module.
target_link_options(op_python PRIVATE -Wl,-z,nodelete)
