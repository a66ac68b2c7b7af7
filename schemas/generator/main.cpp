// Turns the compiled events.fbs into code: generate_events SCHEMA.bfbs OUTPUT_DIRECTORY

#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "schemas/generator/c_headers.hpp"
#include "schemas/generator/cpp_headers.hpp"
#include "schemas/generator/python_module.hpp"

int main(int argc, char** argv) {
  namespace generator = hindsight::generator;
  std::ostringstream binary_schema;
  if (argc != 3 || !(binary_schema << std::ifstream(argv[1], std::ios::binary).rdbuf())) {
    std::cerr << "usage: generate_events SCHEMA.bfbs OUTPUT_DIRECTORY\n";
    return 2;
  }
  const generator::SchemaModel schema = generator::read_schema(binary_schema.str());
  const auto generate = [&](const char* file, auto write) {
    const std::filesystem::path path = std::filesystem::path(argv[2]) / file;
    std::error_code ignored;  // The write below fails too.
    std::filesystem::create_directories(path.parent_path(), ignored);
    std::ofstream out(path);
    write(schema, out);
    if (!out.flush()) std::cerr << "cannot write " << path << '\n';
    return out.good();
  };
  const bool written = generate("include/hindsight/event_types.hpp", generator::write_event_types) &&
                       generate("schemas/event_schema.hpp", generator::write_event_schema) &&
                       generate("include/hindsight/event_types.h", generator::write_c_event_types) &&
                       generate("schemas/c_events.hpp", generator::write_c_event_reader) &&
                       generate("python/events.py", generator::write_python_events) &&
                       generate("python/_limits.py", generator::write_python_limits);
  return written ? 0 : 1;
}
