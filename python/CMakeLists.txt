# Puts the package together with its generated modules, as python/ in the build tree, for pip to install.

set(package ${CMAKE_CURRENT_BINARY_DIR}/hindsight)
foreach(file __init__.py _batch.py _connection.py _delivery.py _fields.py _file.py _publisher.py _subscriber.py py.typed)
  configure_file(hindsight/${file} ${package}/${file} COPYONLY)
endforeach()
configure_file(pyproject.toml.in pyproject.toml @ONLY)

set(schemas events.fbs batch.fbs feed.fbs ingest.fbs)
list(TRANSFORM schemas PREPEND ${PROJECT_SOURCE_DIR}/schemas/)
add_custom_command(OUTPUT ${package}/events.py ${package}/_limits.py
  # flatc writes an empty hindsight/__init__.py, which must not replace ours.
  COMMAND ${HINDSIGHT_FLATC} --python -o ${HINDSIGHT_GENERATED}/python ${schemas}
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${HINDSIGHT_GENERATED}/python/hindsight/wire ${package}/wire
  COMMAND ${CMAKE_COMMAND} -E copy ${HINDSIGHT_GENERATED}/python/events.py ${HINDSIGHT_GENERATED}/python/_limits.py ${package}
  DEPENDS ${schemas} hindsight_events)
add_custom_target(hindsight_python ALL DEPENDS ${package}/events.py)
