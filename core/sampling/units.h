#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace randen {

// A view of a column of ids, in any form that callers hold them in. An integer stands for its
// decimal text.
class Units {
 public:
  // Texts back to back, as Arrow keeps them: text i lies between `offsets[i]` and `offsets[i + 1]`.
  struct Joined {
    std::string_view operator[](size_t i) const {
      return {text + offsets[i], static_cast<size_t>(offsets[i + 1] - offsets[i])};
    }

    const char* text;
    const int64_t* offsets;
  };

  // Texts as Protocol Buffers keeps them.
  struct Scattered {
    std::string_view operator[](size_t i) const { return *texts[i]; }

    const std::string* const* texts;
  };

  using Column = std::variant<const int64_t*, const std::string_view*, Joined, Scattered>;

  Units(Column column, size_t size) : column_(column), size_(size) {}
  explicit Units(std::span<const int64_t> ids) : Units(ids.data(), ids.size()) {}
  explicit Units(std::span<const std::string_view> ids) : Units(ids.data(), ids.size()) {}

  size_t size() const { return size_; }

  // Null if the ids are texts.
  const int64_t* integers() const {
    const auto* const column = std::get_if<const int64_t*>(&column_);
    return column == nullptr ? nullptr : *column + first_;
  }

  Units Slice(size_t first, size_t size) const {
    Units slice = *this;
    slice.first_ += first;
    slice.size_ = size;
    return slice;
  }

  // Calls `use(position, unit)` for each, with an int64_t or a std::string_view.
  template <class Use>
  void ForEach(Use use) const {
    std::visit(
        [use, first = first_, size = size_](const auto column) {
          for (size_t i = 0; i < size; ++i) use(i, column[first + i]);
        },
        column_);
  }

 private:
  Column column_;
  size_t first_ = 0, size_;
};

}  // namespace randen
