#include "base/error/error.hpp"
#include "services/cli/commands/commands.hpp"
#include "services/cli/io/key_files.hpp"
#include "services/cli/io/output.hpp"
#include "services/net/connect/curve.hpp"

namespace hindsight::cli {

void add_keygen(Command& program) {
  Command command = program.subcommand(
      "keygen", "Make a key for a recorder, publisher or subscriber, and print its public half",
      "hindsight keygen -o recorder.key");
  auto& path = command.arguments<std::string>();
  command.option("-o,--output", &path, "FILE", "For the secret half. The public one also goes in FILE.pub")
      .required();
  command.run([&path] {
    if (std::string problem; !curve::is_available(problem)) throw Error(problem);
    const curve::KeyPair keys = curve::generate_key_pair();
    write_key_files(path, keys.secret_key, keys.public_key);
    print(keys.public_key + '\n');
    return Exit::ok;
  });
}

}  // namespace hindsight::cli
