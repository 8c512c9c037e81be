#include <algorithm>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/requests/arrays.h"
#include "core/requests/calls.h"
#include "core/requests/delimited.h"
#include "google/protobuf/io/coded_stream.h"

namespace randen {
namespace {

using Request = v1::GetTokensRequest;

uint64_t LengthOf(const Request::Text& text) {
  return text.has_length() ? text.length() : TokensDraw::kUsualLength;
}

absl::StatusOr<Alphabet> AlphabetOf(const Request::Text& text) {
  if (text.symbols().empty()) {
    return text.has_alphabet() ? Alphabet::Parse(text.alphabet()) : TokensDraw::UsualAlphabet();
  }
  if (text.has_alphabet()) return absl::InvalidArgumentError("text.symbols allows no alphabet");
  return Alphabet::FromSymbols(
      std::vector<std::string_view>(text.symbols().begin(), text.symbols().end()));
}

// The reply's `tokens` in wire form. A string for each would cost more than drawing it.
absl::StatusOr<absl::Cord> EncodeTokens(const TokensDraw& draw, const Plan& plan, Stream& stream) {
  using google::protobuf::io::CodedOutputStream;
  constexpr uint8_t kTag = v1::GetTokensResponse::kTokensFieldNumber << 3 | kLengthDelimited;
  RANDEN_ASSIGN_OR_RETURN(ReplyBuffer buffer, ReplyBuffer::Allocate(plan.cost.reply_bytes));
  uint8_t* const start = buffer.as<uint8_t>().data();
  uint8_t* next = start;
  RANDEN_RETURN_IF_ERROR(
      draw.Fill(stream, !plan.session, plan.offset, plan.count, [&next](std::string_view token) {
        *next = kTag;
        uint8_t* const text = CodedOutputStream::WriteVarint32ToArray(token.size(), next + 1);
        std::memcpy(text, token.data(), token.size());
        next = text + token.size();
      }));
  // The plan has room for tokens that are all of the widest letter.
  return std::move(buffer).ToCord().Subcord(0, next - start);
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Request& request, const Window& window) {
  const Values values = {request.offset(), request.has_count() ? request.count() : 1};
  RANDEN_ASSIGN_OR_RETURN(Plan plan, PlanValues(request, values, window));
  RANDEN_RETURN_IF_ERROR(CheckPresent(request.has_text() || request.has_uuid(), "text or uuid"));
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request.text(), "text"));
  RANDEN_RETURN_IF_ERROR(CheckFieldsKnown(request.uuid(), "uuid"));
  uint64_t length = kUuidLength, bytes = kUuidLength, alphabet_work = 0;
  if (request.has_text()) {
    length = LengthOf(request.text());
    RANDEN_RETURN_IF_ERROR(CheckAtMost("text.length", length, kMaxTextLength));
    size_t widest = Alphabet::WidestLetter(request.text().alphabet());
    for (const std::string& symbol : request.text().symbols()) {
      widest = std::max(widest, std::min(symbol.size(), Alphabet::kMaxSymbolBytes));
    }
    bytes = length * widest;
    alphabet_work = 4 * request.text().alphabet().size() + 16 * request.text().symbols_size();
    plan.cost.scratch_bytes = bytes + 8 * alphabet_work;
  }
  plan.cost.reply_bytes = plan.count * (1 + VarintBytes(bytes) + bytes);
  plan.cost.work += TokensDraw::Work(length, plan.count) + alphabet_work;
  plan.cost.scratch_bytes += plan.count * (2 * sizeof(std::string) + bytes);
  plan.best_piece = std::max<uint64_t>((1 << 20) / (16 + bytes), 1);
  return plan;
}

absl::Status Execute(const Request& request, const Plan& plan, DrawContext& context,
                     v1::GetTokensResponse& response) {
  std::optional<Alphabet> alphabet;
  TokensDraw draw;
  if (request.has_text()) {
    RANDEN_ASSIGN_OR_RETURN(alphabet, AlphabetOf(request.text()));
    draw = {&*alphabet, LengthOf(request.text())};
  }
  RANDEN_ASSIGN_OR_RETURN(const auto stream, context.Open(plan, draw.purpose(), response));
  if (context.encoded() != nullptr) {
    RANDEN_ASSIGN_OR_RETURN(*context.encoded(), EncodeTokens(draw, plan, *stream));
  } else {
    response.mutable_tokens()->Reserve(plan.count);
    RANDEN_RETURN_IF_ERROR(draw.Fill(*stream, !plan.session, plan.offset, plan.count,
                                     [&](std::string_view token) { response.add_tokens(token); }));
  }
  context.Count(0, plan.count);
  return absl::OkStatus();
}

}  // namespace randen
