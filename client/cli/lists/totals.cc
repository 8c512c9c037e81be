#include "client/cli/lists/totals.h"

#include <algorithm>

#include "absl/base/attributes.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/text.h"

namespace randen::cli {
namespace {

// As LooseName gives them.
constexpr std::string_view kWords =
    " total totals grandtotal subtotal sum summe gesamt gesamtsumme gesamtergebnis insgesamt "
    "zwischensumme totaal eindtotaal somme totaux totalgénéral totale totalecomplessivo somma suma "
    "totalgeneral soma totalgeral totalt ialt summa yhteensä samtals kokku kopā išviso razem "
    "celkem součet spolu összesen ukupno skupaj toplam geneltoplam σύνολο итого итог всего сумма "
    "общийитог разом всього общо укупно "
    "סה״כ סה\"כ المجموع الإجمالي جمع مجموع कुल মোট รวม jumlah tổng "
    "tổngcộng 合计 总计 小计 合計 總計 総計 小計 計 합계 총계 ";

// Reads digits with any marks and currency signs. Returns false for other text.
ABSL_ATTRIBUTE_ALWAYS_INLINE inline bool ReadAmount(std::string_view text, Readings& amount) {
  const bool negative = absl::ConsumePrefix(&text, "-");
  uint64_t digits = 0, after_point = 0, after_comma = 0;
  bool any = false;
  for (const char byte : text) {
    if (byte >= '0' && byte <= '9') {
      digits = digits * 10 + (byte - '0');
      after_point *= 10;
      after_comma *= 10;
      any = true;
    } else if (byte == '.') {
      after_point = 1;
    } else if (byte == ',') {
      after_comma = 1;
    } else if (static_cast<signed char>(byte) > '\'') {
      return false;
    }
  }
  const auto real = [](uint64_t whole) { return static_cast<double>(static_cast<int64_t>(whole)); };
  amount = real(negative ? -digits : digits);
  if ((after_point | after_comma) != 0)
    amount /= Readings{real(after_point ? after_point : 1), real(after_comma ? after_comma : 1)};
  return any;
}

}  // namespace

bool IsCalledTotal(std::string_view text) {
  std::string_view word = text.substr(0, text.find_first_of(":,;\t(="));
  Readings amount;
  if (const size_t space = word.find_last_of(' '); ReadAmount(word.substr(space + 1), amount)) {
    word = word.substr(0, space == word.npos ? 0 : space);
  }
  return word.size() < 64 && !absl::StrContains(text, '@') &&
         absl::StrContains(kWords, absl::StrCat(" ", LooseName(word), " "));
}

absl::Status TotalError(const Input& input, uint64_t line) {
  return input.LineError(line, "it looks like a total; remove it, or pass --no-total if it is not");
}

void Totals::Add(std::span<const CsvCell> cells, std::string_view entry, uint64_t line) {
  if (columns_.size() < cells.size()) columns_.resize(cells.size());
  std::string_view label;
  bool by_sums = false;
  size_t numbers = 0, sums = 0, long_sums = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    Readings amount;
    if (!ReadAmount(cells[i].text, amount)) {
      if (label.empty()) label = cells[i].text;
      continue;
    }
    auto& [above, terms] = columns_[i];
    const Readings margin =
        __builtin_elementwise_abs(above) * 1e-9 - __builtin_elementwise_abs(amount - above);
    ++numbers;
    if (margin[0] > 0 || margin[1] > 0) {
      ++sums;
      long_sums += terms >= 3;
    }
    above += amount;
    terms += amount[0] != 0;
  }
  if (!entry.empty() && certain_ == 0 &&
      (sums > 0 || (last_with_numbers_.line == 0 && numbers > 0))) {
    // The first row may be a total too, and a sum may be called "Total north".
    const std::vector<std::string_view> words = absl::StrSplit(label, ' ');
    if (IsCalledTotal(label) || (sums > 0 && std::ranges::any_of(words, IsCalledTotal))) {
      certain_ = line;
    }
    by_sums = !label.empty() && 2 * long_sums >= numbers;
  }
  (numbers > 0 ? last_with_numbers_ : last_) = {label, entry, line, by_sums ? line : 0};
  if (numbers > 0) last_ = {};
}

void Totals::EndBlock() {
  for (Row* const row : {&last_, &last_with_numbers_}) {
    if (!row->entry.empty() && (IsCalledTotal(row->label) || IsCalledTotal(row->entry))) {
      row->total = row->line;
    }
    row->entry = {};
  }
}

}  // namespace randen::cli
