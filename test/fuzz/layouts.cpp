// Specs, and other tools' layouts. A line of two dashes ends them; records or overrides may follow.

#include "../support/transcript.h"
#include "fuzz.h"
#include "import/import.h"

namespace fixedwidth::fuzz {
namespace {

std::pair<std::string_view, std::string_view> halves(std::string_view input, std::string_view otherwise) {
  constexpr std::string_view kDivider = "\n--\n";
  const size_t at = input.find(kDivider);
  return {input.substr(0, at), at == std::string_view::npos ? otherwise : input.substr(at + kDivider.size())};
}

}  // namespace

void spec(std::string_view input) {
  const auto [json, records] = halves(input, "");
  const support::BoundSpec bound(json);
  // A million values for each byte of input are slow by right.
  if (bound.plan.longest > 1000) return;
  const std::vector<support::Delivery> file{{records, "/in/sales_2031.dat"}};
  require_same(difference(bound.read(file), bound.read(file, support::in_pieces(1 + input.size() % 23, 1))),
               json);
}

void import(std::string_view format, std::string_view input) {
  const auto [source, overrides] = halves(input, "{}");
  const support::BoundSpec bound(import_spec(format, source, overrides));
}

}  // namespace fixedwidth::fuzz
