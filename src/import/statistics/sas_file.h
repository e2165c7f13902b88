#pragma once

#include "import/statistics/sas_input.h"
#include "import/statistics/sas_statements.h"

namespace fixedwidth::importing {

// What INFILE, FILENAME, OPTIONS and MISSING say about the file that a step reads.
class SasFile {
 public:
  SasFile(const SasProgram& program, const SasStep& step, SasInputRules& rules);

  // From just after the keyword.
  void read_infile(Tokens& tokens);
  // SAS sees nothing of a line past its LRECL or LINESIZE.
  void check_lengths(const std::vector<DraftRecord>& records) const;
  DraftKeys keys() const;

 private:
  void read_options(Tokens& tokens);

  std::span<const Tokens> globals_;
  DraftKeys keys_;
  std::string reference_;
  std::string record_format_;
  std::optional<int64_t> record_length_;
  std::optional<int64_t> line_size_;
  size_t line_ = 0;
  bool keeps_parts_;  // of a field that a short line cuts
  bool may_end_early_ = false;
};

}  // namespace fixedwidth::importing
