#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "absl/status/statusor.h"
#include "client/python-engine/native/gil.h"
#include "client/python-engine/native/python.h"
#include "core/draws/draws.h"
#include "core/engine/fresh_streams.h"
#include "core/engine/substream.h"

namespace randen::python {

// The fast path: the draws of one substream, or fresh ones, from Python's own values. It keeps the
// substream's keys, reads arrays in place, and builds no message.
//
// The methods take a user's arguments unchecked. For all that is unusual or invalid they return
// None, and the client then takes the general path. So errors are worded in one place.
class Node {
 public:
  // Without a key, draws are fresh. Without `long_draws`, those that release the GIL are declined.
  Node(std::shared_ptr<const FreshStreams> fresh, const std::optional<NodeKey>& key,
       Generator generator, bool long_draws)
      : fresh_(std::move(fresh)), key_(key), generator_(generator), long_draws_(long_draws) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  // In node_numbers.cc.
  Ref GetNumbers(PyObject* draw, PyObject* name, PyObject* count, PyObject* offset, PyObject* dtype,
                 PyObject* parameters);
  Ref NumbersPer(PyObject* draw, PyObject* name, PyObject* units, PyObject* dtype,
                 PyObject* parameters);

  // In node.cc.
  Ref GetBytes(PyObject* draw, PyObject* size, PyObject* offset);
  Ref Shuffle(PyObject* draw, PyObject* size);
  Ref Sample(PyObject* draw, PyObject* population, PyObject* count, PyObject* replace,
             PyObject* weights);
  Ref Permute(PyObject* draw, PyObject* size, PyObject* offset, PyObject* count);

  // In node_tokens.cc.
  Ref GetTokens(PyObject* draw, PyObject* count, PyObject* offset, PyObject* length,
                PyObject* alphabet);

  // In node_assign.cc.
  Ref Arm(PyObject* draw, PyObject* unit, PyObject* arms);
  Ref Assign(PyObject* draw, PyObject* units, PyObject* arms);

 private:
  // The client refuses larger results.
  static constexpr uint64_t kMaxResultBytes = uint64_t{16} << 30;

  bool Takes(__uint128_t work, __uint128_t result_bytes) const {
    return (long_draws_ || work <= kLongWork) && result_bytes <= kMaxResultBytes;
  }

  // With `units`, there is a value for each.
  Ref DrawNumbers(PyObject* draw, PyObject* name, std::optional<uint64_t> given_count,
                  uint64_t offset, const Units* units, PyObject* dtype, PyObject* parameters);

  // Null for an invalid draw number or offset, or if there is no entropy.
  std::unique_ptr<Stream> Open(Purpose purpose, PyObject* draw, uint64_t offset = 0);

  // The same for Permute, Assign and numbers for units, which need a session at draw 0.
  std::unique_ptr<Stream> OpenNamedByPath(Purpose purpose, PyObject* draw);

  const std::shared_ptr<const FreshStreams> fresh_;
  const std::optional<NodeKey> key_;
  const Generator generator_;
  const bool long_draws_;
  // Only the latest nodes have one, and `place_` says where this node is listed among them.
  std::optional<Substream> substream_;
  Node** place_ = nullptr;
};

// What a method returns once its work has ended with `status`.
inline Ref ResultOr(const absl::Status& status, Ref result) {
  if (status.ok()) return result;
  return PyErr_Occurred() != nullptr ? nullptr : None();
}

// Calls `step(first, count)` for all of the `total` values that start at `offset` of a sequence.
// Each step but the last ends where a multiple of `most` values does.
template <class Step>
absl::Status InSteps(bool is_long, uint64_t offset, uint64_t total, uint64_t most, Step step) {
  Work work(is_long);
  for (uint64_t first = 0;;) {
    const uint64_t count = std::min(total - first, most - (offset + first) % most);
    absl::Status status = step(first, count);
    first += count;
    if (status.ok() && first < total) status = work.Check();
    if (!status.ok() || first == total) return status;
  }
}

}  // namespace randen::python
