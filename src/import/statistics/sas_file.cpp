#include "import/statistics/sas_file.h"

#include "spec/keys.h"

namespace fixedwidth::importing {
namespace {

std::string encoding_of(const std::string& name) {
  static const std::map<std::string, std::string> kNames{
      {"wlatin1", "WIN1252"}, {"wlatin2", "WIN1250"}, {"wcyrillic", "WIN1251"}, {"ebcdic", "ibm-037"}};
  std::string known = kNames.contains(name) ? kNames.at(name) : name;
  RE2::Replace(&known, R"(^(?:ebcdic|pcoem|open_ed-)(\d+)$)", R"(ibm-\1)");
  return known;
}

// The value of an option, which may be a macro variable or a list.
std::string take_value(Tokens& tokens) {
  static const Pattern kBare(R"([^\s(]*)");
  if (tokens.at("(")) {
    tokens.skip();
    return {};
  }
  if (!tokens.at(Token::Kind::String)) return lower(tokens.take_matching(kBare).rest());
  std::string value = lower(tokens.string());
  if (!tokens.peek().follows_gap) tokens.accept("x");
  return value;
}

}  // namespace

// SAS pads the lines of its own program to 80 columns.
SasFile::SasFile(const SasProgram& program, const SasStep& step, SasInputRules& rules)
    : globals_(program.globals.data(), step.globals), keeps_parts_(step.has_datalines) {
  std::optional<Tokens> limit;  // the latest value of OBS
  for (Tokens tokens : globals_) {
    const bool is_options = tokens.at("option*s");
    if (tokens.accept("invalue")) read_sas_invalue(tokens, rules);
    if (tokens.accept("missing")) {
      while (!tokens.done()) {
        for (const char letter : tokens.word())
          rules.missing_letters.insert({{to_lower(letter)}, {static_cast<char>(letter & ~' ')}});
      }
    }
    while (!tokens.done()) {
      if (tokens.accept({"yearcutoff", "="})) {
        rules.first_year = tokens.number(1);
      } else if (tokens.accept({"firstobs", "="})) {
        keys_["header"] = tokens.number(1) - 1;
      } else if (tokens.accept({"obs", "="})) {
        limit = tokens;
      } else if (is_options && tokens.accept({"lrecl", "="})) {
        record_length_ = to_integer(take_value(tokens));
      } else {
        tokens.take();
      }
    }
  }
  if (limit && !limit->at("max")) limit->refuse("a limit on the number of records");
}

void SasFile::read_infile(Tokens& tokens) {
  const bool is_first = std::exchange(line_, tokens.line()) == 0;
  const std::string reference = take_value(tokens);
  if (!is_first && reference != reference_) tokens.refuse("a second file");
  if (tokens.at("(")) tokens.skip();
  if (!is_first) return read_options(tokens);
  const auto names_it = [&](Tokens each) {
    return each.accept("filename") && equal_ignoring_case(each.peek().text, reference);
  };
  if (const auto last = std::find_if(globals_.rbegin(), globals_.rend(), names_it); last != globals_.rend()) {
    // The options follow the device and the path.
    Tokens filename = *last;
    for (Tokens ahead = filename; !ahead.done() && !ahead.accept({"lrecl|recfm|encoding", "="});
         filename = ahead)
      ahead.take();
    read_options(filename);
  }
  reference_ = reference;
  read_options(tokens);
}

void SasFile::read_options(Tokens& tokens) {
  while (!tokens.done()) {
    const std::string option = lower(tokens.word());
    const std::string value = tokens.accept("=") ? take_value(tokens) : "";
    if (option == "truncover" || option == "pad") {
      keeps_parts_ = true;
    } else if (option == "missover") {
      may_end_early_ = true;
    } else if (option == "lrecl") {
      record_length_ = to_integer(value);
    } else if (option == "linesize" || option == "ls") {
      line_size_ = to_integer(value);
    } else if (option == "recfm") {
      record_format_ = value;
    } else if (option == "firstobs") {
      keys_["header"] = whole_number(value, line_, "FIRSTOBS", 1) - 1;
    } else if (option == "encoding") {
      keys_["encoding"] = encoding_of(value);
    } else if (option == "expandtabs") {
      keys_["tabs"] = 8;
    } else if (!(option == "obs" && value == "max") &&
               // Delimiters concern only list input, which is refused.
               !is_among(
                   option,
                   "flowover|stopover|nopad|noexpandtabs|n|end|length|column|col|line|filename|"
                   "termstr|ignoredoseof|print|noprint|blksize|dlm|delimiter|dsd|notab|member|unbuffered")) {
      tokens.refuse("the option " + quote(option));
    }
  }
}

void SasFile::check_lengths(const std::vector<DraftRecord>& records) const {
  if (record_length_) check_record_length(records, *record_length_, "LRECL");
  if (line_size_) check_record_length(records, *line_size_, "LINESIZE");
}

DraftKeys SasFile::keys() const {
  DraftKeys keys = keys_;
  // By default SAS would read on in the next line, and take another record's values.
  if (!keeps_parts_) keys["short"] = may_end_early_ ? "pad" : "error";
  if (is_among(record_format_, "f|fb") && record_length_) {
    keys.insert({{"framing", "fixed"}, {"record_length", *record_length_}});
  } else if (is_among(record_format_, "s370v|s370vb|s370vbs")) {
    keys["framing"] = record_format_ == "s370v" ? "rdw" : "bdw";
  } else if (!record_format_.empty() && !is_among(record_format_, "v|d")) {
    untranslatable(
        line_, concat("the record format ", quote(record_format_), record_length_ ? "" : " with no LRECL"));
  }
  return keys;
}

}  // namespace fixedwidth::importing
