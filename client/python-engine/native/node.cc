#include "client/python-engine/native/node.h"

#include <array>

#include "client/python-engine/native/binding.h"
#include "client/python-engine/native/convert.h"
#include "core/requests/limits.h"
#include "core/sampling/blocks.h"
#include "core/sampling/checks.h"
#include "core/sampling/orders.h"

namespace randen::python {
namespace {

// A substream's round keys take 9 KB, and a simulation may keep a session for each of a million
// agents. So only these nodes keep theirs, and each newcomer displaces the oldest. The GIL guards
// them, and an open stream has its own reference to the keys.
std::array<Node*, 1024> latest_nodes = {};
size_t oldest_node = 0;

// Indices drawn between two looks for Ctrl-C. Every exact shuffle fits in one step.
constexpr uint64_t kIndicesAtOnce = 64 * kBlockValues;
static_assert(kIndicesAtOnce >= kExactPositions);

// An array of `count` indices, filled in steps of `most`.
template <class Draw>
Ref Indices(Stream* stream, const Draw& draw, Work128 work, uint64_t offset, uint64_t count,
            uint64_t most) {
  if (stream == nullptr) return None();
  Ref array = NewArray<uint64_t>(count);
  if (array == nullptr) return nullptr;
  const std::span<uint64_t> out = ElementsOf<uint64_t>(array.get());
  const absl::Status status = InSteps(work > kLongWork, 0, count, most, [&](auto first, auto size) {
    return draw.Fill(*stream, offset + first, out.subspan(first, size));
  });
  return ResultOr(status, std::move(array));
}

// A size whose indices all fit in an int64.
std::optional<uint64_t> AsSize(PyObject* object) {
  const auto size = AsInteger(object);
  return size && *size >= 0 ? std::optional<uint64_t>(*size) : std::nullopt;
}

}  // namespace

Node::~Node() {
  if (substream_) *place_ = nullptr;
}

std::unique_ptr<Stream> Node::Open(Purpose purpose, PyObject* draw, uint64_t offset) {
  if (!key_) {
    if (offset != 0) return nullptr;
    auto stream = purpose.key_grade ? fresh_->OpenKeyGrade() : fresh_->Open();
    return stream.ok() ? *std::move(stream) : nullptr;
  }
  const auto number = AsUnsigned(draw);
  if (!number) return nullptr;
  if (!substream_) {
    substream_.emplace(fresh_->kernel(), *key_, generator_);
    place_ = &latest_nodes[oldest_node++ % latest_nodes.size()];
    if (*place_ != nullptr) (*place_)->substream_.reset();
    *place_ = this;
  }
  return substream_->Open(purpose.word, *number);
}

std::unique_ptr<Stream> Node::OpenNamedByPath(Purpose purpose, PyObject* draw) {
  return key_ && AsUnsigned(draw) == 0 ? Open(purpose, draw) : nullptr;
}

Ref Node::GetBytes(PyObject* draw, PyObject* size_object, PyObject* offset_object) {
  const auto size = AsUnsigned(size_object), offset = AsUnsigned(offset_object);
  const BytesDraw of_bytes;
  if (!size || !offset || !Takes(of_bytes.Work(*size), *size)) return None();
  if (!CheckSlice(*offset, *size).ok()) return None();
  const auto stream = Open(of_bytes.purpose(), draw, *offset);
  if (stream == nullptr) return None();
  Ref bytes = NewBytes(*size);
  if (bytes == nullptr) return nullptr;
  auto* const out = reinterpret_cast<uint8_t*>(PyBytes_AsString(bytes.get()));
  const absl::Status status =
      InSteps(of_bytes.Work(*size) > kLongWork, 0, *size, kMaxBytes, [&](auto first, auto count) {
        BytesDraw::Fill(*stream, *offset + first, {out + first, count});
        return absl::OkStatus();
      });
  return ResultOr(status, std::move(bytes));
}

Ref Node::Shuffle(PyObject* draw, PyObject* size_object) {
  const auto size = AsSize(size_object);
  if (!size) return None();
  const OrderDraw order = OrderDraw::Shuffle(*size);
  const Work128 work = order.Work(0, *size);
  if (!Takes(work, __uint128_t{8} * *size)) return None();
  return Indices(Open(order.purpose(), draw).get(), order, work, 0, *size, kIndicesAtOnce);
}

Ref Node::Sample(PyObject* draw, PyObject* population_object, PyObject* count_object,
                 PyObject* replace_object, PyObject* weights_object) {
  const auto population = AsSize(population_object), count = AsSize(count_object);
  if (!population || !count || !PyBool_Check(replace_object)) return None();
  const bool replace = replace_object == Py_True;
  std::span<const double> weights;
  if (weights_object != Py_None) {
    weights = AsSpan<double>(weights_object).value_or(weights);
    if (weights.empty() || weights.size() != *population) return None();
  }
  const SampleDraw sample = {*population, weights, replace};
  // For a plain subset, the daemon's bound is twice what a small one takes.
  const Work128 work = sample.Work(0, *count) / (replace || !weights.empty() ? 1 : 2);
  if (!Takes(work, __uint128_t{8} * *count) || (!replace && *count > *population)) return None();
  // Each step goes through all weights or the exact positions again, so it has to be long.
  const uint64_t most = kIndicesAtOnce * (replace && weights.empty() ? 1 : 8) +
                        weights.size() / kBlockValues * kBlockValues;
  return Indices(Open(SampleDraw::purpose(), draw).get(), sample, work, 0, *count, most);
}

Ref Node::Permute(PyObject* draw, PyObject* size_object, PyObject* offset_object,
                  PyObject* count_object) {
  const auto size = AsSize(size_object), offset = AsSize(offset_object);
  if (!size || !offset || *offset > *size) return None();
  const auto count = count_object == Py_None ? *size - *offset : AsSize(count_object);
  if (!count || *count > *size - *offset) return None();
  const OrderDraw order = OrderDraw::Permutation(*size);
  const Work128 work = order.Work(*offset, *count);
  if (!Takes(work, __uint128_t{8} * *count)) return None();
  return Indices(OpenNamedByPath(order.purpose(), draw).get(), order, work, *offset, *count,
                 kIndicesAtOnce);
}

bool AddNode(PyObject* module) {
  static PyMethodDef methods[] = {Def<&Node::GetNumbers>("numbers"),
                                  Def<&Node::NumbersPer>("numbers_per"),
                                  Def<&Node::GetBytes>("bytes"),
                                  Def<&Node::Shuffle>("shuffle"),
                                  Def<&Node::Sample>("sample"),
                                  Def<&Node::Permute>("permute"),
                                  Def<&Node::Arm>("arm"),
                                  Def<&Node::Assign>("assign"),
                                  Def<&Node::GetTokens>("tokens"),
                                  {}};
  return AddClass<Node>(module, "randen_engine.Node", methods);
}

}  // namespace randen::python
