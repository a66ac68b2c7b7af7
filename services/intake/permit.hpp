#pragma once

#include <memory>
#include <string>

#include "schemas/batch_tools/batch_reader.hpp"
#include "services/intake/ticket_checker.hpp"
#include "storage/payload/prepared_batch.hpp"

namespace hindsight::intake {

// What one sender may write: all that its ticket says, or else its key's grants, or else anything.
struct Permit {
  std::string account{};  // Whose limits its batches count against.
  std::shared_ptr<const net::Ticket> ticket{};
  std::shared_ptr<const net::AllowList::Holder> holder{};

  bool may(Role role, const BatchHeader& batch) const;
  // Whether it has been trusted to write as a server anywhere.
  bool is_a_servers() const;
};

// Decides who may write what. The files are consulted for every batch, so a change holds for connections that
// are open. It belongs to one thread, and refuses by throwing Refused.
class Permits {
 public:
  explicit Permits(const net::AccessControl& access) : access_(&access), tickets_(access) {}
  Permits(Permits&&) = delete;

  // Both fill in the sender's name as soon as it is known, even if they then refuse.
  Permit by_ticket(net::Sender& sender, const std::string& jwt, const std::string& connection);
  Permit by_key(net::Sender& sender, const std::string& connection) const;

  // Refuses a batch of another match or source, or with an event of another role.
  void check(const Permit& permit, const net::Sender& sender, const storage::PreparedBatch& batch);

 private:
  std::shared_ptr<const net::AllowList::Holder> holder_of(const net::Sender& sender) const;
  std::string objection(const Permit& permit, const storage::PreparedBatch& batch);

  const net::AccessControl* access_;
  TicketChecker tickets_;
  Names names_;
  BatchReader reader_{names_};
};

}  // namespace hindsight::intake
