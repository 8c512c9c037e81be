#include "client/cli/lists/totals.h"

#include <algorithm>
#include <cmath>
#include <optional>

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
    "celkem "
    "součet spolu összesen ukupno skupaj toplam geneltoplam σύνολο итого итог всего сумма "
    "общийитог "
    "разом всього общо укупно סה״כ סה\"כ المجموع الإجمالي جمع مجموع कुल মোট รวม jumlah tổng "
    "tổngcộng 合计 总计 小计 合計 總計 総計 小計 計 합계 총계 ";

// Reads digits with any marks and currency signs, once for each decimal mark.
std::optional<std::array<double, 2>> Amount(std::string_view text) {
  uint64_t digits = 0;
  std::array<uint64_t, 2> scales = {};
  bool any = false;
  const bool negative = absl::ConsumePrefix(&text, "-");
  for (const char byte : text) {
    if (byte >= '0' && byte <= '9') {
      digits = digits * 10 + (byte - '0');
      scales = {scales[0] * 10, scales[1] * 10};
      any = true;
    } else if (byte == '.' || byte == ',') {
      scales[byte == ','] = 1;
    } else if (static_cast<signed char>(byte) > '\'') {
      return std::nullopt;
    }
  }
  if (!any) return std::nullopt;
  const auto value = static_cast<double>(static_cast<int64_t>(negative ? -digits : digits));
  const auto over = [value](int64_t scale) { return scale == 0 ? value : value / scale; };
  return std::array{over(scales[0]), over(scales[1])};
}

}  // namespace

bool IsCalledTotal(std::string_view text) {
  std::string_view word = text.substr(0, text.find_first_of(":,;\t(="));
  if (const size_t space = word.find_last_of(' '); Amount(word.substr(space + 1))) {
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
  Row row = {.entry = entry, .line = line};
  size_t numbers = 0, sums = 0, long_sums = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const auto amount = Amount(cells[i].text);
    if (!amount) {
      if (row.label.empty()) row.label = cells[i].text;
      continue;
    }
    auto& [above, terms] = columns_[i];
    const auto is_sum = [&](int mark) {
      return std::abs((*amount)[mark] - above[mark]) < std::abs(above[mark]) * 1e-9;
    };
    ++numbers;
    if (is_sum(0) || is_sum(1)) {
      ++sums;
      long_sums += terms >= 3;
    }
    above = {above[0] + (*amount)[0], above[1] + (*amount)[1]};
    terms += (*amount)[0] != 0;
  }
  if (!entry.empty() && certain_ == 0 && (sums > 0 || (last_.line == 0 && numbers > 0))) {
    // The first row may be a total too, and a sum may be called "Total north".
    const std::vector<std::string_view> words = absl::StrSplit(row.label, ' ');
    if (IsCalledTotal(row.label) || (sums > 0 && std::ranges::any_of(words, IsCalledTotal))) {
      certain_ = line;
    }
    if (!row.label.empty() && long_sums > 0 && 2 * long_sums >= numbers) row.total = line;
  }
  last_ = row;
  if (numbers > 0) last_with_numbers_ = row;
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
