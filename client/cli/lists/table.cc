#include "client/cli/lists/table.h"

#include <algorithm>
#include <deque>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "client/cli/lists/csv.h"
#include "client/cli/lists/totals.h"
#include "client/cli/text.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

using Texts = std::vector<std::string>;

// A quote that is never closed would otherwise take the rest of the input as one cell.
constexpr size_t kMostQuotedBytes = 16 << 20;
// Titles and notes may come before the header.
constexpr uint64_t kLastHeaderLine = 100;

// The columns with exactly that name, or else with nearly that name.
std::vector<size_t> ColumnsNamed(std::string_view name, const Texts& header) {
  std::vector<size_t> exact, loose;
  const std::string loose_name = LooseName(name);
  for (size_t i = 0; i < header.size(); ++i) {
    if (header[i] == name) exact.push_back(i);
    if (LooseName(header[i]) == loose_name) loose.push_back(i);
  }
  return exact.empty() ? loose : exact;
}

// The rows above a header, as one separator parts them. They must be plainly no part of the table:
// narrower than it, and titles, comments, or set off by a blank row.
struct Preamble {
  void Add(const CsvRow& row) {
    const size_t extent = row.Extent();
    width = std::max(width, extent);
    joined = extent != 0 && (joined || (extent > 1 && !row.cells[0].text.starts_with("# ")));
  }
  bool Allows(const CsvRow& header) const { return header.Extent() > width && !joined; }

  size_t width = 0;
  bool joined = false;
};

class TableReader {
 public:
  TableReader(Input& input, const ListFormat& format) : input_(input), format_(format) {}

  // Stops at the header, which is the first row with every name, or without one at the first row.
  absl::Status FindStart() {
    std::map<char, Preamble> above;
    Texts first_row;
    for (; format_.no_header || line_ <= std::max(format_.header_line, kLastHeaderLine);
         SkipLine()) {
      RANDEN_ASSIGN_OR_RETURN(const bool more, rest_.empty() ? ReadMore() : true);
      if (!more) break;
      // Excel takes the separator from a line such as "sep=;".
      const bool is_hint = FirstLine().size() == 5 && FirstLine().starts_with("sep=");
      if (is_hint) separators_ = FirstLine().substr(4);
      if (is_hint || line_ < format_.header_line) continue;
      bool blank = false, allowed = true;
      header_.clear();
      for (const char separator : separators_) {
        RANDEN_ASSIGN_OR_RETURN(const bool is_row, PeekRow(separator));
        if (!is_row) continue;
        const Texts texts = row_.Texts();
        blank |= row_.Extent() == 0;
        allowed &= texts.size() == 1 || above[separator].Allows(row_);
        above[separator].Add(row_);
        if (first_row.size() <= 1 && texts.size() > first_row.size() && !blank) first_row = texts;
        if (!IsBetterStart(texts)) continue;
        header_ = texts;
        separator_ = separator;
      }
      width_ = header_.size();
      if (!blank && format_.no_header) break;
      if (!blank && !header_.empty()) {
        return allowed && !(titled_ && width_ == 1) ? TakeHeader() : NoColumnError(first_row);
      }
      if (line_ == format_.header_line) break;
      titled_ |= !blank;
    }
    return format_.no_header ? NumberColumns() : NoColumnError(first_row);
  }

  absl::Status ReadRows(EntrySink use) {
    // A single column shows no separator, and so says as little about decimal marks as tabs do.
    ListEntries piece = {std::vector<std::vector<ListEntry>>(positions_.size()),
                         width_ > 1 ? separator_ : '\t', width_, header_line_};
    last_position_ = std::ranges::max(positions_);
    for (bool more = true; more;) {
      CsvResult result = CsvResult::kRow;
      is_text_ = ProblemOfText(rest_).empty();
      while (!rest_.empty() && (result = ReadRow(separator_)) == CsvResult::kRow) {
        RANDEN_RETURN_IF_ERROR(AddRow(piece));
        SkipRow();
      }
      if (!piece.entries().empty()) RANDEN_RETURN_IF_ERROR(use(piece));
      totals_.EndBlock();
      for (std::vector<ListEntry>& column : piece.columns) column.clear();
      unescaped_.clear();
      if (result == CsvResult::kStrayQuote) return QuoteError();
      RANDEN_ASSIGN_OR_RETURN(more, ReadMore());
    }
    if (!rest_.empty()) return QuoteError();
    return totals_.line() == 0 ? absl::OkStatus() : TotalError(input_, totals_.line());
  }

 private:
  // Adds lines to `rest_`, and returns false if there are no more.
  absl::StatusOr<bool> ReadMore() {
    if (rest_.size() > kMostQuotedBytes) return QuoteError();
    const size_t kept = rest_.size();
    RANDEN_ASSIGN_OR_RETURN(rest_, input_.NextTextBlock(kept));
    return rest_.size() > kept;
  }

  std::string_view FirstLine() const {
    return WithoutBom(rest_.substr(0, rest_.find_first_of("\r\n")));
  }

  void SkipLine() {
    rest_ = {FirstLine().end() + LineEndSize(FirstLine().end()), rest_.end()};
    ++line_;
  }

  void SkipRow() {
    rest_.remove_prefix(row_.text.size());
    line_ += row_.lines;
  }

  CsvResult ReadRow(char separator) {
    return ReadCsvRow(rest_, separator, format_.quotes != "text", row_);
  }

  // Whether the text starts with a whole row.
  absl::StatusOr<bool> PeekRow(char separator) {
    for (bool more = true; more;) {
      const CsvResult result = ReadRow(separator);
      if (result != CsvResult::kOpenQuote) return result == CsvResult::kRow;
      RANDEN_ASSIGN_OR_RETURN(more, ReadMore());
    }
    return false;
  }

  // Null if the row has every name.
  const std::string_view* FirstMissing(const Texts& row) const {
    for (const std::string_view& name : format_.columns) {
      if (ColumnsNamed(name, row).empty()) return &name;
    }
    return nullptr;
  }

  // With no header, the last separator that parts the row wins: cells have more commas than tabs.
  bool IsBetterStart(const Texts& row) const {
    if (format_.no_header) return row.size() > (header_.empty() ? 0 : 1);
    return row.size() > header_.size() && FirstMissing(row) == nullptr;
  }

  absl::Status NumberColumns() {
    header_.clear();
    for (const std::string_view name : format_.columns) {
      RANDEN_ASSIGN_OR_RETURN(const uint64_t number,
                              ParseCount("with --no-header, a column", name));
      if (number == 0) return UsageError("with --no-header, the first column is 1");
      positions_.push_back(number - 1);
    }
    return absl::OkStatus();
  }

  absl::Status TakeHeader() {
    for (const std::string_view name : format_.columns) {
      const std::vector<size_t> found = ColumnsNamed(name, header_);
      if (found.size() > 1) {
        return input_.LineError(line_, absl::StrCat("columns ", found[0] + 1, " and ", found[1] + 1,
                                                    " are both named ", Quote(name)));
      }
      positions_.push_back(found[0]);
    }
    named_columns_ = width_ - std::ranges::count(header_, "");
    header_line_ = line_;
    ReadRow(separator_);
    header_extent_ = row_.Extent();
    if (HasUnclearQuotes()) return UnclearQuotesError();
    SkipRow();
    return absl::OkStatus();
  }

  absl::Status NoColumnError(const Texts& first_row) const {
    const std::string_view* const missing = FirstMissing(first_row);
    if (first_row.empty()) return absl::InvalidArgumentError(input_.name() + " has no header");
    if (missing == nullptr) return HeaderError();
    const std::string_view problem = ProblemOfText(absl::StrJoin(first_row, ","));
    if (!problem.empty()) return input_.FileError(problem);
    const auto excerpt = [](std::string* out, std::string_view text) { *out += Excerpt(text); };
    return input_.FileError(absl::StrCat(
        "it has no column ", Quote(*missing), ", but ",
        absl::StrJoin(std::span(first_row).first(std::min<size_t>(first_row.size(), 30)), ", ",
                      excerpt),
        header_.empty()
            ? "; if that is no header, pass --no-header and the column's number"
            : absl::StrCat("; if the header is on line ", line_, ", pass --header-line ", line_)));
  }

  absl::Status HeaderError() const {
    return input_.LineError(line_, Excerpt(FirstLine()) +
                                       " may be the header, and so may a line above it; pass "
                                       "--header-line N with the number of the right one");
  }

  absl::Status QuoteError() const {
    return input_.LineError(line_,
                            "a quote opens in this row, and doesn't close at a cell's end; if "
                            "quotes are ordinary text in this file, pass --quotes text");
  }

  bool HasUnclearQuotes() const {
    return row_.hides_separator && !format_.quotes && MayHideCells(row_, separator_, width_);
  }

  absl::Status UnclearQuotesError() const {
    return input_.LineError(line_,
                            "a quote here takes in what may be other cells or rows; pass --quotes "
                            "text if it is ordinary text, or --quotes csv if it wraps one cell");
  }

  // Whether the row has a column's name where no cell of data would. What was taken for the header
  // may then be a note above the table, or files with other columns were joined.
  bool MayBeHeader(std::string_view entry, bool after_blank) const {
    const auto is_entry = [entry](std::string_view name) {
      return name.size() == entry.size() && absl::EqualsIgnoreCase(name, entry);
    };
    const bool early = line_ <= header_line_ + kLastHeaderLine;
    if (!early && (entry.empty() || std::ranges::none_of(header_, is_entry))) return false;
    const Texts cells = absl::StrSplit(FirstLine(), absl::ByAnyChar(separators_ + '"'));
    return !header_.empty() && !ColumnsNamed(format_.columns[0], cells).empty() &&
           (after_blank || width_ == 1 || row_.Extent() > header_extent_ ||
            (!entry.empty() && !ColumnsNamed(entry, header_).empty()));
  }

  absl::Status AddRow(ListEntries& piece) {
    const size_t size = row_.cells.size(), extent = row_.Extent();
    const bool after_blank = std::exchange(blank_above_, extent == 0);
    if (extent == 0) return absl::OkStatus();
    if (HasUnclearQuotes()) return UnclearQuotesError();
    // Files that were joined together repeat their header, and any titles, which are no entries.
    if (!header_.empty() && Trim(row_.cells[0].text) == header_[0] && row_.Texts() == header_) {
      return titled_ ? HeaderError() : absl::OkStatus();
    }
    const std::string_view entry = positions_[0] < size ? Trim(row_.cells[positions_[0]].text) : "";
    if (format_.header_line == 0 && MayBeHeader(entry, after_blank)) return HeaderError();
    // Cells past the header's mean that a separator inside one has shifted the others. A row may
    // lack its last cells, but one with a single cell is more likely a footer.
    if (extent > width_ || (size == 1 && named_columns_ > 1) || size <= last_position_) {
      return input_.LineError(
          line_, absl::StrCat(Excerpt(FirstLine()), " has ", size, size == 1 ? " cell" : " cells",
                              ", in a table of ", width_,
                              size > width_ ? "; put quotes around a cell that has the separator"
                                            : ", and may lack the column"));
    }
    if (!format_.no_total) totals_.Add(row_.cells, entry, line_);
    const bool raw = format_.purpose == ListFormat::Purpose::kRawUnits;
    const ListEntry first = {raw ? absl::StripAsciiWhitespace(Cell(0)) : Trim(Cell(0)), line_};
    if (first.text.empty() && !format_.keeps_blanks) return absl::OkStatus();
    piece.columns[0].push_back(first);
    for (size_t i = 1; i < positions_.size(); ++i)
      piece.columns[i].push_back({Trim(Cell(i)), line_});
    if (first.text.empty()) return absl::OkStatus();
    return CheckCell(input_, format_.purpose, first, is_text_ && row_.lines == 1);
  }

  // The row's text in one of the format's columns. It lasts until the end of the block.
  std::string_view Cell(size_t column) {
    const CsvCell& cell = row_.cells[positions_[column]];
    return cell.escaped ? unescaped_.emplace_back(cell.Unescaped()) : cell.text;
  }

  Input& input_;
  const ListFormat& format_;
  std::string separators_ = ",;\t";
  // What has been read and not yet used, and the line where it starts.
  std::string_view rest_;
  uint64_t line_ = 1;
  // Whether all of `rest_` is UTF-8 text.
  bool is_text_ = false;
  char separator_ = ',';
  Texts header_;
  // 0 if there is no header.
  uint64_t header_line_ = 0;
  size_t width_ = 0, named_columns_ = 0, header_extent_ = 0;
  bool titled_ = false, blank_above_ = false;
  // Where the format's columns are in a row.
  std::vector<size_t> positions_;
  size_t last_position_ = 0;
  CsvRow row_;
  std::deque<std::string> unescaped_;
  Totals totals_;
};

}  // namespace

absl::Status ReadTable(Input& input, const ListFormat& format, EntrySink use) {
  TableReader reader(input, format);
  RANDEN_RETURN_IF_ERROR(reader.FindStart());
  return reader.ReadRows(use);
}

}  // namespace randen::cli
