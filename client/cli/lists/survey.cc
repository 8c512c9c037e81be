#include "client/cli/lists/survey.h"

#include <bit>
#include <cstddef>

#include "client/cli/byte_bits.h"
#include "core/randen/dispatch.h"

namespace randen::cli {

BlockSurvey Survey(std::string_view block) {
  BlockSurvey survey;
  Vectorized(BestKernel(), [&survey, block]() RANDEN_INLINE {
    uint64_t line_feeds = 0, not_text = 0, no_entry = 0, padded = 0, separators = 0;
    // What the previous step's last bytes mean for this one's first.
    uint64_t first_starts_line = 1, first_continue = 0;
    for (size_t position = 0; position < block.size(); position += ByteBits::kStep) {
      const ByteBits bytes(block, position);
      const uint64_t feeds = bytes.AnyOf('\n'), starts = feeds << 1 | first_starts_line;
      first_starts_line = feeds >> 63;
      line_feeds += std::popcount(feeds);
      no_entry |= starts & feeds;
      if ((bytes.UpTo(',') | bytes.AnyOf(';')) == feeds && first_continue == 0) continue;

      const size_t next = position + ByteBits::kStep;
      const uint64_t ends = feeds >> 1 | uint64_t{next < block.size() && block[next] == '\n'} << 63;
      const uint64_t wide = bytes.UpTo(0xff), spaces = bytes.UpTo(' ') & ~wide;
      const uint64_t parting = bytes.AnyOf(',', ';', '\t');
      separators |= parting;
      no_entry |=
          (starts & (spaces | parting | bytes.AnyOf('"', '#'))) | (bytes.AnyOf('\r') & ~ends);
      padded |= spaces & ends;
      not_text |= bytes.AnyOf('\0');
      if ((wide | first_continue) == 0) continue;

      // Every blank outside ASCII starts with one of these bytes.
      const uint64_t may_be_blank = bytes.AnyOf(0xc2, 0xe1, 0xe2, 0xe3, 0xef);
      no_entry |= starts & may_be_blank;
      padded |= may_be_blank;
      // Characters of two and three bytes are checked here, but for those with a narrower range.
      const uint64_t continuations = bytes.UpTo(0xbf), leads = wide & ~continuations;
      const uint64_t long_leads = wide & ~bytes.UpTo(0xdf);
      not_text |= continuations ^ (leads << 1 | long_leads << 2 | first_continue);
      not_text |= bytes.AnyOf(0xc0, 0xc1, 0xe0, 0xed) | (wide & ~bytes.UpTo(0xef));
      first_continue = leads >> 63 | long_leads >> 62;
    }
    survey = {line_feeds, not_text == 0, no_entry == 0, padded != 0, separators != 0};
  });
  return survey;
}

}  // namespace randen::cli
