// The encoders' fast paths against their general path, which reads each value back; and the threads of a
// write.

#include "../support/writing.h"
#include "reading.h"

namespace fixedwidth::support {
namespace {

std::string spec_of(std::string keys) {
  std::ranges::replace(keys, '\'', '"');
  return "{" + keys + "}";
}

template <size_t count>
std::string one_of(Dice& dice, const char* const (&options)[count]) {
  return options[dice.below(count)];
}

// Tries values from `make_text` in one field. Returns how many of them the field could hold.
template <typename MakeText>
int compare_paths(const std::string& file_keys, const std::string& keys, MakeText make_text) {
  const std::string text = spec_of(concat(file_keys, "'columns': [{'name': 'x', ", keys, "}]"));
  const WritableSpec spec(text);
  int written = 0;
  for (int i = 0; i < 60; ++i) {
    const OwnedValue value = spec.value({0, 0}, make_text());
    if (value.outcome != Outcome::Value) continue;
    EXPECT_EQ(spec.difference_of_paths({0, 0}, value.value()), "") << text;
    try {
      EncoderScratch scratch;
      spec.encoder({0, 0}).encode(value.value(), spec.layout.field({0, 0}).length, scratch);
      ++written;
    } catch (const Error&) {
      // The paths have agreed on the refusal.
    }
  }
  return written;
}

constexpr const char* kFiles[] = {"", "'framing': 'fixed', ", "'encoding': 'LATIN1', ",
                                  "'encoding': 'ibm-037', 'framing': 'fixed', ",
                                  "'encoding': 'ibm-1140', 'framing': 'rdw', "};

TEST(Encoders, FastNumbersAreThoseOfTheGeneralPath) {
  Dice dice(1);
  int written = 0;
  for (int i = 0; i < 600; ++i) {
    const std::string type =
        one_of(dice, {"bigint", "integer", "numeric", "numeric", "real", "double precision"});
    const std::string storage = one_of(dice, {"text", "text", "text", "zoned", "packed", "binary"});
    const size_t length = 1 + dice.below(storage == "text" || storage == "zoned" ? 28 : 16);
    const std::string keys =
        concat("'type': '", type, "', 'storage': '", storage, "', 'length': ", length,
               ", 'signed': ", one_of(dice, {"true", "true", "false"}),
               one_of(dice, {"", "", "", ", 'decimals': 0", ", 'decimals': 1", ", 'decimals': 2",
                             ", 'decimals': 7", ", 'decimals': 16"}),
               one_of(dice, {"", "", "", ", 'fill': ' '", ", 'fill': ' '", ", 'decimal_mark': ','",
                             ", 'byte_order': 'little'", ", 'null_if': ['9', '-1']", ", 'sign': 'leading'"}));
    written += compare_paths(one_of(dice, kFiles), keys, [&] {
      const auto digits = [&](size_t most) {
        const size_t count = 1 + dice.below(most);
        return dice.below(4) == 0 ? std::string(count, "09"[dice.below(2)]) : dice.digits(count);
      };
      const bool whole = type.find("int") != std::string::npos || dice.below(3) == 0;
      return concat(dice.below(3) == 0 ? "-" : "", digits(dice.below(2) == 0 ? 4 : 20),
                    whole ? "" : "." + digits(dice.below(4) == 0 ? 19 : 3));
    });
  }
  EXPECT_GT(written, 10'000);
}

TEST(Encoders, FastDatesAreThoseOfTheGeneralPath) {
  Dice dice(2);
  int written = 0;
  for (int i = 0; i < 200; ++i) {
    const std::string type = one_of(dice, {"date", "timestamp", "timestamptz", "time"});
    const std::string format =
        type == "time" ? one_of(dice, {"", "HH24MISS", "HH24:MI", "HH24:MI:SS.FF9", "HH24"})
                       : one_of(dice, {"", "", "YYYYMMDD", "DD/MM/YY", "YYYY-MM-DD HH24:MI:SS",
                                       "YYMMDDHH24MISSMS", "YYYYMM", "CYYMMDD", "SS.FF2-HH24MI YYYYMMDD"});
    const std::string keys = concat(
        "'type': '", type, "', 'first_year': 1950, 'time_zone': 'summer', 'length': ", 8 + dice.below(28),
        format.empty() ? "" : ", 'format': '" + format + "'");
    written += compare_paths(one_of(dice, kFiles), keys, [&] {
      const auto two = [&](size_t below, size_t from = 0) {
        return std::to_string(100 + from + dice.below(below)).substr(1);
      };
      const std::string day =
          dice.below(4) == 0
              ? one_of(dice, {"2020-10-25", "2020-03-29", "0001-01-01", "9999-12-31", "2000-02-29"})
              : concat(one_of(dice, {"19", "20", "20", "04", "87"}), two(100), "-", two(12, 1), "-",
                       two(31, 1));
      const std::string time = dice.below(3) == 0
                                   ? "00:00:00"
                                   : concat(two(dice.below(2) == 0 ? 3 : 24), ":", two(60), ":", two(60),
                                            one_of(dice, {"", "", ".5", ".025", ".999999"}));
      return type == "time"   ? time
             : type == "date" ? day
                              : concat(day, " ", time, type == "timestamp" ? "" : "Z");
    });
  }
  EXPECT_GT(written, 3000);
}

TEST(Encoders, FastTextIsThatOfTheGeneralPath) {
  Dice dice(3);
  int written = 0;
  for (int i = 0; i < 200; ++i) {
    const size_t length = 1 + dice.below(dice.below(2) == 0 ? 12 : 140);
    const std::string keys =
        concat("'type': '", one_of(dice, {"text", "text", "char"}), "', 'length': ", length,
               one_of(dice, {"", "", ", 'trim': 'both'", ", 'blank': 'keep'", ", 'null_if': 'a'"}));
    const std::string file =
        dice.below(4) == 0
            ? one_of(dice, {"'encoding': 'UTF-16LE', ", "'encoding': 'SJIS', ",
                            "'encoding': 'ibm-930', 'framing': 'fixed', ", "'unit': 'columns', "})
            : one_of(dice, kFiles);
    written += compare_paths(file, keys, [&] {
      std::string text;
      for (size_t size = dice.below(length + 3); size > 0; --size)
        text +=
            dice.below(length + 4) > 0
                ? one_of(dice, {"a", "Z", "7", "~", "\\", " "})
                : one_of(dice, {"é", "ÿ", "€", "ж", "日", "\u0085", "\u3000", "\u0301", "\n", "\t", "\x7F"});
      return text;
    });
  }
  EXPECT_GT(written, 3000);
}

std::vector<WritableSpec::Row> numbered_rows(const WritableSpec& spec, int count) {
  std::vector<WritableSpec::Row> rows;
  for (int i = 1; i <= count; ++i) rows.push_back({0, {spec.value({0, 0}, std::to_string(i))}});
  return rows;
}

FileWriter::Options on_threads(int threads, bool any_thread) {
  FileWriter::Options options;
  options.threads = threads;
  options.sink_takes_any_thread = any_thread;
  options.batch_bytes = 300;
  return options;
}

TEST(FileWriter, GivesTheSameBytesOnAnyThreads) {
  for (const std::string file : {"", "'framing': 'bdw', ", "'block': {'records': 7, 'fill': '#'}, "}) {
    const WritableSpec spec(spec_of(file + "'columns': [{'name': 'n', 'type': 'integer', 'length': 40}]"));
    const auto rows = numbered_rows(spec, 3000);
    const std::string alone = spec.write(rows);
    EXPECT_EQ(
        BoundSpec(spec_of(file + "'columns': [{'name': 'n', 'length': 40}]")).read({{alone}}).entries.size(),
        rows.size());
    EXPECT_EQ(spec.write(rows, on_threads(1, false)), alone);
    EXPECT_EQ(spec.write(rows, on_threads(3, true)), alone);
  }
}

TEST(FileWriter, KeepsTotalsAcrossBatches) {
  const WritableSpec spec(
      spec_of("'records': [{'name': 'item', 'when': {'start': 6, 'length': 1, 'value': 'D'}, 'columns': "
              "[{'name': 'n', 'type': 'integer', 'length': 6}]},"
              "{'name': 'head', 'when': {'start': 0, 'length': 1, 'value': 'H'}, 'columns': [{'name': "
              "'count', 'start': 1, 'length': 4}]},"
              "{'name': 'tail', 'columns': [{'name': 'sum', 'length': 7}]}],"
              "'totals': [{'field': 'head.count', 'count': 'item', 'ahead': true}, {'field': 'tail.sum', "
              "'sum': 'item.n'}], 'record_length': 7"));
  auto rows = numbered_rows(spec, 2000);
  rows.insert(rows.begin(), WritableSpec::Row{1, {}});
  rows.push_back({2, {}});
  const std::string file = spec.write(rows, on_threads(3, true));
  EXPECT_EQ(file.substr(0, 16), "H2000  \n000001D\n");
  EXPECT_EQ(file.substr(file.size() - 16), "002000D\n2001000\n");
}

TEST(FileWriter, RefusesRecordsThatStartLikeACompressedFile) {
  const WritableSpec spec(spec_of(
      "'framing': 'fixed', 'columns': [{'name': 'n', 'length': 4, 'storage': 'binary', 'signed': true}]"));
  EXPECT_THROW(spec.write({{0, {spec.value({0, 0}, std::to_string(0x1F8B0800))}}}), Error);
  EXPECT_EQ(hex(spec.write({{0, {spec.value({0, 0}, std::to_string(0x1F8B0900))}}})), "1f 8b 09 00");
}

TEST(FileWriter, RaisesTheEarliestFault) {
  const WritableSpec spec(spec_of("'columns': [{'name': 'n', 'type': 'integer', 'length': 3}]"));
  try {
    spec.write(numbered_rows(spec, 3000), on_threads(3, true));
    ADD_FAILURE();
  } catch (const Error& error) {
    EXPECT_EQ(error.message, R"(row 1000, column "n": "1000" needs 4 positions, but the field has 3)");
  }
}

TEST(Encoders, WriteNoLineThatWouldBeDropped) {
  const auto write = [](const char* framing, const char* number) {
    const WritableSpec spec(spec_of(
        concat("'framing': '", framing, "', 'columns': [{'name': 'x', 'storage': 'packed', 'length': 1}]")));
    return spec.write({{0, {spec.value({0, 0}, number)}}});
  };
  EXPECT_EQ(write("lines", "7"), "\x7C\n");
  EXPECT_EQ(write("fixed", "0"), "\x0C");
  EXPECT_THROW(write("lines", "0"), Error);
}

TEST(Encoders, WriteNoByteThatWouldBeReadAsNel) {
  const auto write = [](const char* line_end) {
    const WritableSpec spec(
        spec_of(concat("'encoding': 'LATIN1', 'line_end': '", line_end,
                       "', 'columns': [{'name': 'x', 'storage': 'packed', 'length': 2}]")));
    return spec.write({{0, {spec.value({0, 0}, "851")}}});
  };
  EXPECT_EQ(write("lf"), "\x85\x1C\n");
  EXPECT_THROW(write("nel"), Error);
  EXPECT_THROW(write("cr"), Error);
}

TEST(Encoders, CountNoBinaryFieldInCharacters) {
  const std::string columns = "'columns': [{'name': 'x', 'storage': 'packed', 'length': 2}]";
  EXPECT_THROW(WritableSpec(spec_of("'unit': 'characters', " + columns)), Error);
  EXPECT_NO_THROW(WritableSpec(spec_of("'unit': 'characters', 'encoding': 'LATIN1', " + columns)));
}

}  // namespace
}  // namespace fixedwidth::support
