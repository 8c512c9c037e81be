#include "client/cli/lists/number_column.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "client/cli/text.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

constexpr std::string_view kUnclearMark =
    "may have a decimal mark or one between thousands; pass --decimal-mark . or --decimal-mark ,";

absl::Status BadNumber(std::string_view text, std::string_view problem) {
  return absl::InvalidArgumentError(absl::StrCat(Excerpt(text), " ", problem));
}

// Reads a number whose decimal mark is `mark`. Another mark may stand between all its thousands.
std::optional<double> ParseWithMark(std::string_view text, char mark) {
  std::string plain;
  if (absl::ConsumePrefix(&text, "-")) plain = "-";
  const auto take_digits = [&] {
    const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    plain += text.substr(0, count);
    text.remove_prefix(count);
    return count;
  };
  const bool leading_zero = text.starts_with('0');
  if (const size_t first = take_digits(); first >= 1 && first <= 3 && !leading_zero) {
    for (const std::string_view other : {mark == '.' ? "," : ".", " ", "\u00a0", "\u202f", "'"}) {
      if (!text.starts_with(other)) continue;
      while (absl::ConsumePrefix(&text, other)) {
        if (take_digits() != 3) return std::nullopt;
      }
      break;
    }
  }
  if (absl::StrContains(text, mark == '.' ? ',' : '.')) return std::nullopt;
  plain += text;
  std::ranges::replace(plain, ',', '.');
  return ParseReal(plain);
}

}  // namespace

absl::StatusOr<NumberColumn> NumberColumn::Chosen(const CommandLine& arguments) {
  NumberColumn column;
  if (const auto mark = arguments.Text(kDecimalMarkOption.name)) {
    if (mark != "." && mark != ",") return UsageError("--decimal-mark must be . or ,");
    column.decimal_mark_ = mark->front();
  }
  return column;
}

absl::StatusOr<double> NumberColumn::Real(std::string_view text, char separator, uint64_t line) {
  const std::optional<double> plain = ParseReal(text);
  if (plain && (decimal_mark_ == '.' || !absl::StrContains(text, '.'))) {
    has_whole_ |= *plain >= 1;
    return *plain;
  }
  const std::optional<double> point = plain ? plain : ParseWithMark(text, '.');
  const std::optional<double> comma = ParseWithMark(text, ',');
  if ((!point && !comma) || (separator == 0 && !plain && decimal_mark_ != ',')) {
    return BadNumber(text, "is not a number, such as 3, 0.25 or 1e-6");
  }
  if (point == comma) return *point;
  if (decimal_mark_ == 0 && point && comma) {
    // Spreadsheets part cells with semicolons where the comma is the decimal mark.
    if (!absl::StrContains(text, separator == ';' ? ',' : '.'))
      return BadNumber(text, kUnclearMark);
    if (separator != ',' && separator != ';') {
      if (unsure_line_ == 0) std::tie(unsure_text_, unsure_line_) = std::pair(text, line);
      return *point;
    }
    decimal_mark_ = separator == ';' ? ',' : '.';
  }
  if (decimal_mark_ == 0) decimal_mark_ = point || unsure_line_ != 0 ? '.' : ',';
  if (const auto value = decimal_mark_ == '.' ? point : comma) return *value;
  return BadNumber(text,
                   "has another decimal mark than the rest; correct it, or pass --decimal-mark");
}

absl::Status NumberColumn::CheckMark(const Input& input, bool as_ratios) const {
  if (unsure_line_ == 0 || decimal_mark_ != 0 || (as_ratios && !has_whole_))
    return absl::OkStatus();
  return input.LineError(unsure_line_, BadNumber(unsure_text_, kUnclearMark).message());
}

absl::StatusOr<int64_t> NumberColumn::Integer(std::string_view text, char separator,
                                              uint64_t line) {
  int64_t whole = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), whole);
  if (error == std::errc() && stop == text.end()) return whole;
  RANDEN_ASSIGN_OR_RETURN(const double real, Real(text, separator, line));
  // Nobody writes 1 as 1.000. From 2^53 on, the text may have been rounded.
  const bool thousands = real != 0 && std::abs(real) < 1000 && text.size() > 4 &&
                         text.find_last_of(".,") == text.size() - 4;
  if (real != std::floor(real) || std::abs(real) >= 0x1p53 || thousands) {
    return BadNumber(text, "is not a whole number in plain digits");
  }
  return real;
}

}  // namespace randen::cli
