if(HINDSIGHT_TOOLS)
  add_subdirectory(game)
  add_subdirectory(cli)
endif()
