#include "core/rng/c_api.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "core/rng/record.h"
#include "core/rng/recorded_call.h"
#include "core/rng/rng_state.h"
#include "core/rng/show.h"
#include "core/session/token.h"
#include "core/status_macros.h"

namespace randen {
namespace {

using Text = absl::StatusOr<std::string>;

static_assert(sizeof(RandenArgument) == 16 && RANDEN_DIVERGED == static_cast<int>(kDiverged));

// Wipes the last result, and makes room for the next.
void Reset(RandenResult& out, size_t size) {
  // A large buffer goes back at once, so that one large draw doesn't hold memory for good.
  constexpr size_t kUsualCapacity = 8192;
  if (const size_t capacity = std::max(size, kUsualCapacity); capacity != out.capacity) {
    randen_result_clear(&out);
    out.data = new uint8_t[capacity];
    out.capacity = capacity;
  } else if (out.size > size) {
    Wipe(out.data + size, out.size - size);
  }
  out.code = RANDEN_OK;
  out.size = size;
}

int32_t Give(std::string_view text, RandenResult* out) {
  Reset(*out, text.size());
  std::ranges::copy(text, out->data);
  return RANDEN_OK;
}

int32_t Give(const absl::Status& status, RandenResult* out) {
  Give(status.message(), out);
  return out->code = status.raw_code();
}

int32_t GiveText(Text text, RandenResult* out) {
  if (!text.ok()) return Give(text.status(), out);
  Give(*text, out);
  Wipe(text->data(), text->size());
  return RANDEN_OK;
}

RandenRng* GiveRng(absl::StatusOr<std::unique_ptr<RngState>> state, RandenResult* out) {
  Give(state.status(), out);
  return state.ok() ? reinterpret_cast<RandenRng*>(state->release()) : nullptr;
}

RngState& StateOf(RandenRng* rng) { return *reinterpret_cast<RngState*>(rng); }
const RngState& StateOf(const RandenRng* rng) { return *reinterpret_cast<const RngState*>(rng); }

// A copy of a key that may be null.
class GivenKey {
 public:
  explicit GivenKey(const uint8_t* bytes) {
    if (bytes != nullptr) std::memcpy(key_.emplace().bytes, bytes, RngKey::kSize);
  }
  const RngKey* get() const { return key_ ? &*key_ : nullptr; }

 private:
  std::optional<RngKey> key_;
};

template <class Function>
int32_t WithSession(std::string_view token, RandenResult* out, Function function) {
  const absl::StatusOr<Session> session = ParseToken(token);
  return session.ok() ? GiveText(function(*session), out) : Give(session.status(), out);
}

Text Describe(const Session& session) {
  RANDEN_ASSIGN_OR_RETURN(const std::string token, FormatToken(session));
  std::string path;
  for (const std::string& part : session.path) AddTo(path, Quoted(part));
  return absl::StrCat(R"({"token": ")", token, R"(", "kind": ")", TokenKind(session),
                      R"(", "key_id": ")", session.key_id, R"(", "path": [)", path,
                      R"(], "draw": ")", session.draw, R"("})");
}

std::string Describe(const RngKind& kind) {
  constexpr std::string_view kResults[] = {"bytes", "integers", "reals", "singles", "texts"};
  constexpr std::string_view kTypes[] = {"real", "integer", "vector"};
  std::string parameters;
  const auto add = [&](std::string_view name, std::string_view type, bool required) {
    AddTo(parameters, absl::StrCat(R"({"name": ")", name, R"(", "type": ")", type,
                                   R"(", "required": )", required ? "true}" : "false}"));
  };
  for (const Parameter& parameter : kind.parameters) {
    add(parameter.name, kTypes[static_cast<int>(parameter.type)],
        std::holds_alternative<std::monostate>(parameter.fallback));
  }
  if (!kind.text_parameter.empty()) add(kind.text_parameter, "text", kind.id == kSymbolsKind);
  return absl::StrCat(R"({"id": )", kind.id, R"(, "name": ")", kind.name, R"(", "result": ")",
                      kResults[static_cast<int>(kind.result)], R"(", "parameters": [)", parameters,
                      "]}");
}

absl::StatusOr<RngCall> ReadCall(uint32_t id, uint32_t count,
                                 std::span<const RandenArgument> given) {
  const RngKind* const kind = RngKind::Find(id);
  if (kind == nullptr) return absl::InvalidArgumentError(absl::StrCat("there is no kind ", id));
  std::array<Argument, kMaxParameters> arguments;
  std::optional<std::string_view> text;
  for (size_t i = 0; const RandenArgument& one : given) {
    const bool is_number = i < kind->parameters.size();
    if (is_number && one.type == RANDEN_INTEGER) {
      arguments[i] = one.integer;
    } else if (is_number && one.type == RANDEN_REAL) {
      arguments[i] = one.real;
    } else if (is_number && one.type == RANDEN_INTEGERS) {
      arguments[i] = std::span(static_cast<const int64_t*>(one.data), one.size);
    } else if (is_number && one.type == RANDEN_REALS) {
      arguments[i] = std::span(static_cast<const double*>(one.data), one.size);
    } else if (i == kind->parameters.size() && one.type == RANDEN_TEXT) {
      text.emplace(static_cast<const char*>(one.data), one.size);
    } else if (one.type != RANDEN_DEFAULT) {
      return absl::InvalidArgumentError(
          absl::StrCat(kind->name, " can't take type ", one.type, " as argument ", i));
    }
    ++i;
  }
  return RngCall::Of(*kind, count, std::span(arguments).first(kind->parameters.size()), text);
}

}  // namespace

extern "C" {

void randen_result_clear(RandenResult* out) {
  if (out->data != nullptr) Wipe(out->data, out->size);
  delete[] out->data;
  *out = {};
}

void* randen_alloc(uint32_t size) { return new uint8_t[size](); }

void randen_free(void* memory, uint32_t size) {
  if (memory != nullptr) Wipe(memory, size);
  delete[] static_cast<uint8_t*>(memory);
}

int32_t randen_token_new(const char* seed, uint32_t seed_size, const char* key_id,
                         uint32_t key_id_size, RandenResult* out) {
  return GiveText(FormatToken({.seed = {seed, seed_size}, .key_id = {key_id, key_id_size}}), out);
}

int32_t randen_token_describe(const char* token, uint32_t token_size, RandenResult* out) {
  return WithSession({token, token_size}, out, [](const Session& it) { return Describe(it); });
}

int32_t randen_token_child(const char* token, uint32_t token_size, const char* name,
                           uint32_t name_size, RandenResult* out) {
  return WithSession({token, token_size}, out,
                     [&](const Session& it) { return FormatToken(it.Child({name, name_size})); });
}

int32_t randen_token_at(const char* token, uint32_t token_size, uint64_t draw, RandenResult* out) {
  return WithSession({token, token_size}, out,
                     [&](const Session& it) { return FormatToken(it.At(draw)); });
}

int32_t randen_token_of_rng_key(const char* token, uint32_t token_size, RandenResult* out) {
  return WithSession({token, token_size}, out,
                     [](const Session& it) { return FormatToken(SessionOfRngKey(it)); });
}

int32_t randen_rng_seeds(const char* seed, uint32_t seed_size, uint32_t count, RandenResult* out) {
  constexpr uint32_t kMost = 1 << 16;
  if (seed_size < kRngSeedSize || count > kMost) {
    return Give(absl::InvalidArgumentError("it takes an opened seed, and a count up to 65536"),
                out);
  }
  const WipedVector<char> seeds = RngSeeds({seed, seed_size}, count);
  return Give({seeds.data(), seeds.size()}, out);
}

RandenRng* randen_rng_open(const char* token, uint32_t token_size, const uint8_t* key,
                           RandenResult* out) {
  const absl::StatusOr<Session> session = ParseToken({token, token_size});
  if (!session.ok()) return GiveRng(session.status(), out);
  return GiveRng(RngState::Open(*session, GivenKey(key).get()), out);
}

RandenRng* randen_rng_open_seed(const char* seed, uint32_t seed_size, const char* key_id,
                                uint32_t key_id_size, const uint8_t* key, RandenResult* out) {
  const Session session = {.seed = {seed, seed_size}, .key_id = {key_id, key_id_size}};
  return GiveRng(RngState::Open(session, GivenKey(key).get()), out);
}

RandenRng* randen_rng_replay(const char* record, uint32_t record_size, int32_t go_on,
                             RandenResult* out) {
  return GiveRng(RngState::OpenReplay({record, record_size}, go_on != 0), out);
}

void randen_rng_free(RandenRng* rng, RandenResult* out) {
  delete reinterpret_cast<RngState*>(rng);
  if (out != nullptr) Reset(*out, 0);
}

uint32_t randen_rng_child(RandenRng* rng, uint32_t name, const char* child, uint32_t child_size,
                          RandenResult* out) {
  const absl::StatusOr<RngState::NameId> id = StateOf(rng).Child(name, {child, child_size});
  Give(id.status(), out);
  return id.value_or(0);
}

int32_t randen_rng_kinds(RandenResult* out) {
  std::string kinds;
  for (uint32_t id = 0; id <= UINT8_MAX; ++id) {
    if (const RngKind* const kind = RngKind::Find(id)) AddTo(kinds, Describe(*kind));
  }
  return Give(absl::StrCat("[", kinds, "]"), out);
}

int32_t randen_rng_draw(RandenRng* rng, uint32_t name, uint32_t kind, uint32_t count,
                        const RandenArgument* arguments, uint32_t argument_count,
                        RandenResult* out) {
  const absl::StatusOr<RngCall> call = ReadCall(kind, count, {arguments, argument_count});
  if (!call.ok()) return Give(call.status(), out);
  Reset(*out, call->result_bytes());
  const absl::StatusOr<size_t> size = StateOf(rng).Draw(name, *call, out->data);
  if (!size.ok()) return Give(size.status(), out);
  if (*size < out->size) Wipe(out->data + *size, out->size - *size);
  out->size = *size;
  return RANDEN_OK;
}

int32_t randen_rng_token(const RandenRng* rng, RandenResult* out) {
  return Give(StateOf(rng).token(), out);
}

int32_t randen_rng_commitment(const RandenRng* rng, RandenResult* out) {
  return Give(StateOf(rng).Commitment(), out);
}

int32_t randen_rng_record(const RandenRng* rng, int32_t exported, RandenResult* out) {
  return GiveText(StateOf(rng).Record(exported != 0), out);
}

int32_t randen_rng_finish(const RandenRng* rng, RandenResult* out) {
  return Give(StateOf(rng).Finish(), out);
}

int32_t randen_record_token(const char* record, uint32_t record_size, RandenResult* out) {
  const absl::StatusOr<SealedRecord> sealed = SealedRecord::Parse({record, record_size});
  return sealed.ok() ? Give(sealed->token, out) : Give(sealed.status(), out);
}

int32_t randen_record_export(const char* record, uint32_t record_size, const uint8_t* key,
                             RandenResult* out) {
  const auto open = OpenRecord::Open({record, record_size}, GivenKey(key).get());
  return open.ok() ? GiveText(open->Export(), out) : Give(open.status(), out);
}

int32_t randen_record_show(const char* record, uint32_t record_size, int32_t json,
                           RandenResult* out) {
  const absl::StatusOr<OpenRecord> open = OpenRecord::Open({record, record_size});
  if (!open.ok()) return Give(open.status(), out);
  return GiveText(json != 0 ? ShowAsJson(*open) : ShowAsTable(*open), out);
}

}  // extern "C"

}  // namespace randen
