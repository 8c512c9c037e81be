// The general path: any request of the API, answered by the code that answers it in the daemon.
#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "client/python-engine/native/binding.h"
#include "client/python-engine/native/convert.h"
#include "client/python-engine/native/gil.h"
#include "client/python-engine/native/node.h"
#include "core/requests/drawer.h"
#include "core/requests/result_stream.h"
#include "core/status_macros.h"
#include "google/protobuf/arena.h"

namespace randen::python {
namespace {

absl::Status Parse(std::string_view bytes, google::protobuf::MessageLite& message) {
  if (bytes.size() > INT32_MAX) {
    return absl::InvalidArgumentError("the request is larger than the limit of 2 GiB");
  }
  if (message.ParseFromString(bytes)) return absl::OkStatus();
  return absl::InvalidArgumentError("the request is malformed");
}

absl::Status ParseDraw(std::string_view method, std::string_view bytes, AnyRequest& request) {
#define RANDEN_PARSE(Name, field) \
  if (method == #Name) return Parse(bytes, *request.mutable_##field());
  RANDEN_DRAW_RPCS(RANDEN_PARSE)
#undef RANDEN_PARSE
  return absl::UnimplementedError("no such draw");
}

template <class Request, class Response>
Ref Answer(const Drawer& drawer, std::string_view bytes) {
  Request request;
  Response response;
  absl::Status status = Parse(bytes, request);
  if (status.ok()) status = drawer.CheckAndAnswer(request, response);
  return status.ok() ? NewBytes(response.SerializeAsString()) : Raise(status);
}

// A draw under way. Its first piece is planned.
class Drawing {
 public:
  Drawing(const AnyRequest& request, ResultStream& stream, const Plan& first, PyObject* cancelled)
      : request_(request),
        stream_(stream),
        plan_(first),
        is_long_(first.count < first.total || first.cost.work > kLongWork),
        cancelled_(cancelled) {}

  Ref Bytes() {
    Ref bytes = NewBytes(stream_.total());
    if (bytes == nullptr) return nullptr;
    const absl::Status status = Fill({PyBytes_AsString(bytes.get()), stream_.total()}, 1);
    return status.ok() ? std::move(bytes) : Raise(status);
  }

  Ref Tokens() {
    Ref list(PyList_New(0));
    while (list != nullptr && !stream_.done()) {
      google::protobuf::Arena arena;
      auto& piece = *google::protobuf::Arena::Create<AnyResult>(&arena);
      absl::Status status = [&] {
        Work work(is_long_, cancelled_);
        return Next(work, piece, {});
      }();
      if (status.ok() && !stream_.done()) status = CheckInterrupts(cancelled_);
      if (!status.ok()) return Raise(status);
      for (const std::string& token : piece.get_tokens().tokens()) {
        const Ref text(PyUnicode_FromStringAndSize(token.data(), token.size()));
        if (text == nullptr || PyList_Append(list.get(), text.get()) != 0) return nullptr;
      }
    }
    return list;
  }

  Ref Array(PyObject* out) {
    PyArrayObject* const array = ArrayOf(out);
    if (!PyArray_Check(out) || !PyArray_ISCARRAY(array) || !PyArray_ISNUMBER(array)) {
      return Raise(PyExc_TypeError, "out must be a writable C-contiguous array of numbers");
    }
    const absl::Status status =
        PyArray_ISBOOL(array)
            ? FillBools(ElementsOf<bool>(out))
            : Fill({PyArray_BYTES(array), static_cast<size_t>(PyArray_NBYTES(array))},
                   PyArray_ITEMSIZE(array));
    return status.ok() ? None() : Raise(status);
  }

 private:
  static absl::Status Misfit() { return absl::InternalError("the result doesn't fit its array"); }

  absl::Status Next(Work& work, AnyResult& piece, std::span<char> destination) {
    RANDEN_RETURN_IF_ERROR(stream_.Next(piece, [&] { return !work.Check().ok(); }, destination));
    if (stream_.done()) return absl::OkStatus();
    RANDEN_ASSIGN_OR_RETURN(plan_, stream_.PlanNext());
    return work.Check();
  }

  // Draws a piece into the start of `out`, and returns how many bytes that took.
  absl::StatusOr<size_t> Write(Work& work, std::span<char> out, size_t width) {
    AnyResult piece;
    RANDEN_RETURN_IF_ERROR(Next(work, piece, out));
    return VisitRequest(request_, [&](const auto& request) -> absl::StatusOr<size_t> {
      const auto& response = ResponseIn(std::as_const(piece), request);
      if constexpr (requires { response.packed(); }) {
        const size_t size = response.packed().data().size();
        if (size == 0 || (size <= out.size() && response.packed().width() == width)) return size;
      } else if constexpr (requires { response.data(); }) {
        return response.data().size();
      }
      return Misfit();
    });
  }

  absl::Status Fill(std::span<char> out, size_t width) {
    Work work(is_long_, cancelled_);
    while (!stream_.done()) {
      RANDEN_ASSIGN_OR_RETURN(const size_t written, Write(work, out, width));
      out = out.subspan(written);
    }
    return out.empty() ? absl::OkStatus() : Misfit();
  }

  absl::Status FillBools(std::span<bool> out) {
    if (out.size() != stream_.total()) return Misfit();
    Work work(is_long_, cancelled_);
    WipedVector<int64_t> wide;
    while (!stream_.done()) {
      wide.resize(plan_.count);
      const std::span bytes(reinterpret_cast<char*>(wide.data()), wide.size() * sizeof(int64_t));
      RANDEN_ASSIGN_OR_RETURN(const size_t written, Write(work, bytes, sizeof(int64_t)));
      if (written != bytes.size()) return Misfit();
      std::ranges::copy(wide, out.begin());
      out = out.subspan(wide.size());
    }
    return absl::OkStatus();
  }

  const AnyRequest& request_;
  ResultStream& stream_;
  // The plan of the next piece.
  Plan plan_;
  const bool is_long_;
  PyObject* const cancelled_;
};

class Engine {
 public:
  explicit Engine(KeyRing ring) : drawer_(Drawer::ForThisProcess(std::move(ring))) {}

  static Ref Create(PyObject* keys) {
    if (keys == Py_None) return Make<Engine>(KeyRing());
    PyObject* encoded = nullptr;
    if (PyUnicode_FSConverter(keys, static_cast<void*>(&encoded)) == 0) return nullptr;
    const Ref directory(encoded);
    absl::StatusOr<KeyRing> ring = KeyRing::Load(PyBytes_AsString(directory.get()));
    return ring.ok() ? Make<Engine>(*std::move(ring)) : Raise(ring.status());
  }

  Ref Call(PyObject* method, PyObject* request) {
    const auto name = AsText(method), bytes = AsBytes(request);
    if (!name || !bytes) return Raise(PyExc_TypeError, "expected a str and bytes");
    if (name == "GetInfo") return Answer<v1::GetInfoRequest, v1::GetInfoResponse>(*drawer_, *bytes);
    if (name == "OpenSession") {
      return Answer<v1::OpenSessionRequest, v1::OpenSessionResponse>(*drawer_, *bytes);
    }
    return Raise(absl::UnimplementedError("no such call"));
  }

  Ref Draw(PyObject* method, PyObject* encoded, PyObject* out, PyObject* cancelled) {
    const auto name = AsText(method), bytes = AsBytes(encoded);
    if (!name || !bytes) return Raise(PyExc_TypeError, "expected a str and bytes");
    alignas(std::max_align_t) char first_block[2048];
    google::protobuf::Arena arena(first_block, sizeof first_block);
    auto& request = *google::protobuf::Arena::Create<AnyRequest>(&arena);
    Plan first;
    auto stream = [&]() -> absl::StatusOr<ResultStream> {
      const Work work(bytes->size() > 4 * kLongWork);
      RANDEN_RETURN_IF_ERROR(ParseDraw(*name, *bytes, request));
      RANDEN_ASSIGN_OR_RETURN(ResultStream opened, ResultStream::Open(*drawer_, request));
      RANDEN_ASSIGN_OR_RETURN(first, opened.PlanNext());
      return opened;
    }();
    if (!stream.ok()) return Raise(stream.status());
    Drawing drawing(request, *stream, first, cancelled);
    if (request.has_get_bytes()) return drawing.Bytes();
    return request.has_get_tokens() ? drawing.Tokens() : drawing.Array(out);
  }

  Ref NodeOf(PyObject* root, PyObject* key_id, PyObject* trivium, PyObject* path,
             PyObject* long_draws) {
    std::optional<NodeKey> key;
    Session session = {.generator = trivium == Py_True ? Generator::kTrivium : Generator::kRanden};
    if (root != Py_None) {
      if (!ReadSession(root, key_id, path, session)) return None();
      const absl::StatusOr<NodeKey> resolved = ResolveNode(session, *drawer_->keys());
      if (!resolved.ok()) return None();
      key = *resolved;
    }
    return Make<Node>(drawer_->options().fresh, key, session.generator, long_draws == Py_True);
  }

 private:
  static bool ReadSession(PyObject* root, PyObject* key_id, PyObject* path, Session& session) {
    if (const auto seed = AsText(root)) {
      session.seed = *seed;
    } else if (session.exported = AsKey(root); !session.exported) {
      return false;
    }
    if (key_id != Py_None) {
      session.key_id = AsText(key_id).value_or("");
      if (session.key_id.empty()) return false;
    }
    if (!PyTuple_CheckExact(path)) return false;
    session.path.resize(PyTuple_Size(path));
    for (size_t i = 0; i < session.path.size(); ++i) {
      const auto part = AsText(PyTuple_GetItem(path, i));
      if (!part) return false;
      session.path[i] = *part;
    }
    return true;
  }

  const std::unique_ptr<const Drawer> drawer_;
};

}  // namespace

bool AddEngine(PyObject* module) {
  static PyMethodDef methods[] = {
      Def<&Engine::Call>("call"), Def<&Engine::Draw>("draw"), Def<&Engine::NodeOf>("node"), {}};
  return AddClass<Engine>(module, "randen_engine.Engine", methods, Constructor<Engine::Create>);
}

}  // namespace randen::python
