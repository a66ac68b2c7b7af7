# These are compiled into the libraries of schemas/, so that the installed libraries keep their names and link lines.
set(for_games text/timestamp.cpp text/utf8.cpp)
set(for_tools json/json_value.cpp json/json_writer.cpp terminal/printable.cpp terminal/shell_word.cpp
  terminal/text_table.cpp)
if(HINDSIGHT_TOOLS)
  list(APPEND for_tools os/file.cpp os/shared_file.cpp) # The test kit alone needs nothing of POSIX.
endif()
list(TRANSFORM for_games PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(TRANSFORM for_tools PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(HINDSIGHT_BASE_FOR_GAMES ${for_games} PARENT_SCOPE)
set(HINDSIGHT_BASE_FOR_TOOLS ${for_tools} PARENT_SCOPE)

if(HINDSIGHT_TOOLS)
  hindsight_library(process SOURCES os/child_process.cpp PUBLIC hindsight::formats)
endif()
