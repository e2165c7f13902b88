#pragma once

#include <map>

#include "import/statistics/dataset.h"

namespace fixedwidth::importing {

// What SPSS's commands say about a file and its fields. Each function starts just after the command's name.
class SpssLayout {
 public:
  void read_settings(Tokens& tokens);
  void read_file_handle(Tokens& tokens);
  void read_data_list(Tokens& tokens, Dataset& data);
  void read_get_data(Tokens& tokens, Dataset& data);
  // Gives the name of the field that holds the record type.
  std::string read_file_type(Tokens& tokens, Dataset& data);

  Draft finish(std::vector<DraftRecord> records) const;

 private:
  struct Format {
    std::string name = "f";
    int64_t width = 0;
    int64_t decimals = 0;
  };

  bool accept_file_option(Tokens& tokens);
  void use_handle(Tokens tokens);
  void move_to_line(Tokens& tokens);
  void read_columns(Tokens& tokens, const std::vector<std::string>& names, Dataset& data);
  void read_fortran_list(Tokens& tokens, std::span<const std::string>& names, Dataset& data, size_t depth);
  static Format take_format(Tokens& tokens);
  void add(const std::string& name, const Format& format, size_t line, Dataset& data);

  std::map<std::string, Tokens> handles_;
  DraftKeys keys_;
  std::optional<int64_t> first_year_;
  std::optional<int64_t> record_length_;
  bool has_decimal_comma_ = false;
  bool reads_blanks_as_zero_ = false;
  int64_t column_ = 1;
  int64_t line_ = 0;
  int64_t lines_ = 1;
};

}  // namespace fixedwidth::importing
