// Records as real files have them: over several lines, of stated lengths, with tabs, page breaks and padding.

#include "../support/packing.h"
#include "reading.h"

namespace fixedwidth::support {
namespace {

std::string trees(std::string_view bytes, const std::string& keys = "") {
  return read(keys + "'columns':[{'name':'id','length':2,'type':'integer'},{'name':'tree','length':4}]",
              bytes);
}

std::string times(size_t count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

// The error that stops a load at its first bad record, with its hint.
std::string first_error(std::string keys, std::string_view bytes) {
  std::ranges::replace(keys, '\'', '"');
  const BoundSpec spec("{" + keys + "}");
  Pipeline::Options options;
  options.next_input =
      [input = std::make_shared<std::optional<Input>>(Input{std::make_unique<InputFile>(bytes), 0, {}})] {
        return std::exchange(*input, std::nullopt);
      };
  Pipeline pipeline(spec.plan, options);
  const Error error = pipeline.fatal_error(pipeline.next()->flaws.at(0));
  return error.message + " / " + error.hint + " / " + error.detail;
}

TEST(Origin, IsNeededUnlessAPositionIsZero) {
  for (const char* keys :
       {"'columns':[{'name':'a','start':2,'length':1}]", "'columns':[{'name':'a','end':2}]",
        "'when':{'start':1,'length':1,'value':'x'},'columns':[{'name':'a','length':3}]"})
    EXPECT_TRUE(holds(read(keys, ""), R"(no "origin")")) << keys;
  EXPECT_EQ(read("'when':{'start':0,'length':1,'value':'x'},'columns':[{'name':'a','start':2,'length':1}]",
                 "xyz\n"),
            "z");
}

TEST(ShortLines, NeedAUnitIfBothWouldFit) {
  const auto read_line = [](const char* keys, std::string_view line) {
    return read(concat(keys, "'columns':[{'name':'a','length':3},{'name':'b','length':4}]"), line);
  };
  EXPECT_TRUE(holds(read_line("", "éab\n"), R"(no "unit")"));
  EXPECT_TRUE(holds(read_line("'encoding':'Shift_JIS',",
                              "\x93\x8C"
                              "ab\n"),
                    R"(no "unit")"));
  EXPECT_EQ(read_line("'unit':'characters',", "éabc\n"), "éab|c");
  EXPECT_EQ(read_line("", "abcé\n"), "abc|é");
  EXPECT_EQ(read_line("", "éééabc\n"), "ééé|abc");
}

TEST(ShortLines, NeedTabsExplained) {
  EXPECT_TRUE(holds(trees("01a\tb\n"), R"("tabs" is not given)"));
  EXPECT_TRUE(holds(trees("01a\tb\n", "'short':'pad',"), R"("tabs" is not given)"));
  EXPECT_TRUE(holds(trees("\xF0\xF1\x05\x81\x25", "'encoding':'ibm-037',"), R"("tabs" is not given)"));
  EXPECT_EQ(trees("01a\tbc\n02ab\n"), "1|a\tbc\n2|ab");
  EXPECT_EQ(trees("01a\tb\n", "'tabs':false,"), "1|a\tb");
  EXPECT_EQ(trees("1\té\tb\n", "'tabs':2,'unit':'characters',"), "1|é b");
  EXPECT_EQ(trees("\xF1\x05\x81\x25", "'tabs':4,'encoding':'ibm-037',"), "1|  a");
}

TEST(PaddedLines, MustStayEven) {
  const std::string start = "\n      \n#\n" + times(50, "01ash \n");
  const auto last = [&](const std::string& bytes, const std::string& keys = "") {
    const std::string rows = trees(bytes, "'comment':'#'," + keys);
    return rows.substr(rows.rfind('\n') + 1);
  };
  EXPECT_TRUE(holds(last(start + "2elm \n"), "as the file's first records do"));
  EXPECT_TRUE(holds(last(start + "002elm \n"), "as the file's first records do"));
  EXPECT_EQ(last(start + "02elm\n"), "2|elm");
  EXPECT_EQ(last(start + "         \n"), "NULL|NULL");
  EXPECT_EQ(last(start + "02el \n", "'short':'pad',"), "2|el");
  EXPECT_EQ(last(start + "02elm  \n", "'long':'error',"), "2|elm");
  EXPECT_EQ(last(times(49, "01ash \n") + "02el \n03el \n"), "3|el");
}

TEST(PageBreaks, AreDropped) {
  EXPECT_EQ(trees("\f01ash\n\f\n\x1A\f02elm\n\x1A\nend\n\f\n", "'footer':1,"), "1|ash\n2|elm");
  EXPECT_EQ(trees(Charset("UTF-16BE").encode("\f01ash\n"), "'encoding':'UTF-16BE',"), "1|ash");
  EXPECT_EQ(read("'columns':[{'name':'p','length':1,'storage':'packed'},{'name':'t','length':1}]", "\fa\n"),
            "0|a");
}

TEST(FinalNuls, AreDroppedUnlessTheyAreValues) {
  const std::string nuls(20, '\0');
  for (const std::string& bytes :
       {"01ash \n" + nuls, "01ash " + nuls, "01ash \r\n\x1A" + nuls, "01ash \n" + nuls + "\n"})
    EXPECT_EQ(trees(bytes), "1|ash") << hex(bytes);
  EXPECT_EQ(trees("01ash \nend\n" + nuls, "'footer':1,"), "1|ash");
  EXPECT_TRUE(holds(trees("01ash \n02e" + nuls), "seems cut off"));
  EXPECT_EQ(trees("01ash " + nuls.substr(14) + "02e" + nuls, "'framing':'fixed',"), "1|ash\nNULL|NULL\n2|e");
  EXPECT_EQ(trees("01ash \n" + nuls, "'framing':'fixed',"), "1|ash");
  EXPECT_EQ(trees(with_descriptor("01ash") + nuls, "'framing':'rdw',"), "1|ash");
  EXPECT_EQ(trees(with_descriptor(with_descriptor("01ash")) + nuls, "'framing':'bdw',"), "1|ash");
  EXPECT_EQ(read("'framing':'fixed','columns':[{'name':'n','length':1,'storage':'binary','signed':true}]",
                 "\1\0\0"s),
            "1\n0\n0");
}

TEST(Nel, EndsLinesIfTheFirstEndsSo) {
  EXPECT_EQ(trees("01Å\u008502elm\u0085", "'unit':'characters',"), "1|Å\n2|elm");
  EXPECT_EQ(trees("01ash\x85"
                  "02elm\x85",
                  "'encoding':'LATIN1',"),
            "1|ash\n2|elm");
  EXPECT_EQ(trees("01ash\n02a\u0085b\n", "'unit':'characters',"), "1|ash\n2|a\u0085b");
  EXPECT_EQ(trees("01a\x85\n02b\n", "'encoding':'LATIN1',"), "1|a\u0085\n2|b");
  EXPECT_EQ(trees("01a\x85"
                  "b",
                  "'encoding':'windows-1252',"),
            "1|a…b");
}

TEST(Columns, CountAsATerminalDoes) {
  const auto towns = [](std::string_view bytes) {
    return read("'unit':'columns','columns':[{'name':'a','length':3},{'name':'b','length':1}]", bytes);
  };
  EXPECT_EQ(towns("東 x\nabe\u0301x\nｱｲｳx\n"), "東|x\nabe\u0301|x\nｱｲｳ|x");
  EXPECT_TRUE(holds(towns("ab東\n"), "! 22021"));
}

constexpr const char* kCards =
    "'lines':3,'comment':'#','columns':[{'name':'id','length':2},{'name':'tree','length':4},"
    "{'name':'x','line':3,'length':3,'type':'numeric'},{'name':'y','length':2},{'name':'at','from':'line'}]";

TEST(SeveralLines, HaveTheirOwnPositions) {
  EXPECT_EQ(read(kCards, "#\n01a\n\xFF passed over\n#\n1.5y\n\f\n02\n\n2.5\n\n"),
            "01|a|1.5|y|2\n02|NULL|2.5|NULL|7");
  EXPECT_EQ(read(kCards, "01a\r\r1.5\r"), "01|a|1.5|NULL|1");
  EXPECT_TRUE(holds(first_error(kCards, "01a\n\n#\nx.5\n"), R"(line 4, column "x")"));
  EXPECT_TRUE(holds(first_error(kCards, "01a\n\n1\n"), "line 3, column \"x\": the record is short"));
  EXPECT_TRUE(holds(first_error(kCards, "01birch\n\n1.5\n"), "line 1: the record is long"));
  EXPECT_TRUE(
      holds(read(kCards, "01a\n\n1.5\n02b\n\n"), "line 4: the last record has only 2 of its 3 lines"));
  EXPECT_TRUE(holds(read(kCards, "01a\n\n1.5yy\n02b\n\n2.5y"), "line 6, column \"y\""));
}

TEST(SeveralLines, MayBeJoined) {
  EXPECT_EQ(trees("0\n1ash\n02é\nlm \n", "'lines':2,"), "1|ash\n2|élm");
  EXPECT_TRUE(holds(
      first_error("'lines':2,'columns':[{'name':'a','length':2},{'name':'n','length':1,'type':'integer'}]",
                  "éé\nx\n"),
      "line 2"));
}

TEST(SeveralLines, KeepTheirSecrets) {
  const std::string error = first_error(
      "'lines':2,'columns':[{'name':'id','length':4,'type':'integer'},{'name':'n','line':2,'length':1,'type':"
      "'integer'},"
      "{'name':'card','length':'rest','secret':true}]",
      "1234\nx41111\n");
  EXPECT_TRUE(holds(error, "x*****"));
  EXPECT_FALSE(holds(error, "41111"));
}

TEST(Lengths, ToTheEndOrCounted) {
  EXPECT_EQ(read("'columns':[{'name':'k','length':1},{'name':'n','length':'rest','type':'integer'}]",
                 "a12345\nb\n"),
            "a|12345\nb|NULL");
  const auto counted = [](const char* more, std::string_view bytes) {
    return read(concat("'columns':[{'name':'n','length':1},{'name':'a','length':{'count':'n','max':3", more,
                       "}},{'name':'z','length':1}]"),
                bytes);
  };
  EXPECT_EQ(counted("", "2abz\n0z\n"), "2|ab|z\n0|NULL|z");
  EXPECT_EQ(counted(",'padded':true", "1abcz\n"), "1|a|z");
  EXPECT_TRUE(holds(counted("", "4abcdz\n"), "not between 0 and 3"));
  EXPECT_EQ(read("'framing':'fixed','columns':[{'repeat':2,'columns':[{'name':'n','length':1},{'name':'a','"
                 "length':{'count':'n','max':3}}]}]",
                 "1a3bcd02ef"),
            "{1,3}|{a,bcd}\n{0,2}|{NULL,ef}");
}

TEST(Lengths, StatedByEachRecord) {
  const std::string keys =
      "'record_length':{'field':'n'},'columns':[{'name':'n','length':2},{'name':'id','length':1,'type':'"
      "integer'},{'name':'a','length':2}]";
  EXPECT_EQ(read("'framing':'fixed'," + keys, "041a202bc" + std::string(15, '-') + "033"),
            "04|1|a\n20|2|bc\n03|3|NULL");
  EXPECT_TRUE(
      holds(read("'framing':'fixed'," + keys, "041a001a"), "record 2: the record's length is unknown"));
  EXPECT_TRUE(holds(read("'framing':'fixed'," + keys, "041a091a"), "ends amid a record"));
  EXPECT_TRUE(holds(read(keys, "051a\n"), "short"));
  EXPECT_EQ(read("'framing':'fixed','record_length':{'field':'n'},'records':[{'when':{'start':1,'length':1,'"
                 "value':'A'},'name':'a',"
                 "'columns':[{'name':'n','start':0,'length':1},{'name':'v','length':'rest'}]},{'skip':true}]",
                 "3Ax5Bzzz2A"),
            "a: 3|Ax\na: 2|A");
}

TEST(Descriptors, OfOtherSizes) {
  EXPECT_EQ(trees("\5\0"
                  "01a\6\0"
                  "02bc"s,
                  "'framing':'rdw','rdw':{'size':2,'byte_order':'little'},"),
            "1|a\n2|bc");
  EXPECT_EQ(trees("\0\0\0\3"
                  "01a"s,
                  "'framing':'rdw','rdw':{'size':4,'counts_itself':false},"),
            "1|a");
}

TEST(Descriptors, OfSpannedRecords) {
  const auto segment = [](char part, const std::string& bytes) {
    return with_descriptor(bytes).replace(2, 1, 1, part);
  };
  const std::string first = with_descriptor("01a") + segment(1, "0");
  const std::string last = segment(2, "lm") + with_descriptor("03b");
  EXPECT_EQ(trees(first + segment(3, "2e") + last, "'framing':'rdw',"), "1|a\n2|elm\n3|b");
  EXPECT_EQ(trees(with_descriptor(first) + with_descriptor(segment(3, "2e")) + with_descriptor(last),
                  "'framing':'bdw',"),
            "1|a\n2|elm\n3|b");
  EXPECT_TRUE(holds(trees(first, "'framing':'rdw',"), "past the end"));
  EXPECT_TRUE(holds(trees(first + first, "'framing':'rdw',"), "before the spanned one has ended"));
  EXPECT_TRUE(holds(trees(last, "'framing':'rdw',"), "has not begun"));
}

TEST(Fixed, TakesLineEndsInFiller) {
  const auto fixed = [](std::string_view bytes) {
    return trees(bytes, "'framing':'fixed','record_length':7,");
  };
  EXPECT_EQ(fixed("01a\nb \n02elm \n"), "1|a\nb\n2|elm");
  EXPECT_TRUE(holds(fixed(times(7, "01ash\n")), "it is made of lines"));
  EXPECT_EQ(read("'framing':'fixed','columns':[{'name':'a','length':2},{'length':1},{'name':'b','length':1},{"
                 "'length':1}]",
                 "ab\nc\nde\nf\n"),
            "ab|c\nde|f");
}

TEST(Blocks, FillIsSkipped) {
  EXPECT_EQ(trees("01ash \n999999\n", "'block':{'records':2,'fill':'9'},"), "1|ash");
  EXPECT_EQ(trees("99999 999999", "'block':{'records':2,'fill':'9'},'framing':'fixed',"), "99|999");
}

std::string kind(const char* name, const std::string& columns = "") {
  return concat("{'name':'", name, "','when':{'start':0,'length':1,'value':'", name,
                "'},'columns':[{'name':'k','start':1,'length':1}", columns, "]}");
}

TEST(Parents, EndWithTheirOwnParent) {
  const auto family = [](const char* last, std::string_view bytes) {
    return read(concat("'record':'E','records':[", kind("C"), ",", kind("D", ",{'name':'c','from':'C.k'}"),
                       ",", kind("E", last), "]"),
                bytes);
  };
  EXPECT_TRUE(holds(family(",{'name':'d','from':'D.k'}", "C1\nD2\nE3\nC4\nE5\n"), "E: 3|2\n! 23503"));
  EXPECT_EQ(family(",{'name':'d','from':'D.k','default':'-'}", "E0\nC1\nD2\nE3\nC4\nE5\n"),
            "E: 0|-\nE: 3|2\nE: 5|-");
}

TEST(Parents, AreLostAfterAnUnknownRecord) {
  const std::string types = concat("'record':'D','records':[", kind("H"), ",",
                                   kind("D", ",{'name':'h','from':'H.k','default':'-'}"), "]");
  EXPECT_TRUE(holds(read(types, "H1\nh2\nD2\nH3\n \nD3\n"), "may have been its parent\nD: 3|3"));
  EXPECT_TRUE(
      holds(read("'when':{'field':'H.k','value':1}," + types, "H1\nh2\nD2\n"), "may have been its parent"));
}

TEST(Records, MayMatchSeveralTypes) {
  EXPECT_EQ(read(concat("'match':'all','records':[{'when':{'pattern':'^#'},'skip':true},", kind("A"),
                        ",{'name':'any','when':{'pattern':'1'},'columns':[{'name':'v','length':2},{'name':'a'"
                        ",'from':'A.k'}]},{'skip':true}]"),
                 "A1\nA2\nB1\nB2\n#1\n"),
            "A: 1\nany: A1|1\nA: 2\nany: B1|2");
}

TEST(Records, HaveOrdinals) {
  const std::string columns = "'columns':[{'name':'a','length':1},{'name':'n','from':'ordinal'}]";
  EXPECT_EQ(read("'header':1,'when':{'pattern':'[ab]'}," + columns, "a\nb\nx\n\na\n"), "b|1\na|2");
  EXPECT_EQ(read("'lines':2," + columns, "a\n\nb\n\nc\n\n"), "a|1\nb|2\nc|3");
  EXPECT_TRUE(holds(read("'part':[1,2]," + columns, ""), "cannot go with"));
}

TEST(Totals, MayStandAheadAndSubtract) {
  const auto totalled = [](const char* total, std::string_view bytes) {
    return read(concat("'record':'H','totals':{'field':'H.k','ahead':true,", total, "},'records':[",
                       kind("H"), ",", kind("C"), ",", kind("D"), "]"),
                bytes);
  };
  EXPECT_EQ(totalled("'count':['H','C']", "H2\nC1\nH1\n"), "H: 2\nH: 1");
  EXPECT_EQ(totalled("'sum':'C.k','minus':'D.k'", "H3\nD2\nC5\n"), "H: 3");
  EXPECT_TRUE(holds(totalled("'count':'C'", "H1\nC1\nH2\nC1\n"),
                    "line 3: the control total \"H.k\" is 2, but the records count 1"));
  EXPECT_TRUE(holds(totalled("'count':'C'", "H2\nC1\nH0\n"), "line 1: the control total"));
  EXPECT_TRUE(holds(totalled("'count':'C'", "C1\nH0\n"), "before its first header"));
  EXPECT_TRUE(holds(totalled("'count':'C'", "C1\n"), "the header \"H\""));
}

TEST(Hints, NameNoKeyThatWouldHideTheFault) {
  const std::string keys = "'columns':[{'name':'tree','length':4},{'name':'n','length':3,'type':'integer'}]";
  EXPECT_TRUE(holds(first_error(keys, "TREE  N\n"), R"("header": 1)"));
  EXPECT_FALSE(holds(first_error(keys, "ash N/A\n"), "header"));
  EXPECT_FALSE(holds(first_error(keys, "ash 123elm 456\n"), "header"));
  EXPECT_FALSE(holds(first_error(keys, "ash 123elm 456\n"), "ignore"));
  EXPECT_TRUE(holds(first_error(keys, "ash\nelm\n"), R"("short": "pad")"));
  EXPECT_FALSE(holds(first_error(keys, "ash  \n"), R"("pad")"));
  EXPECT_FALSE(holds(first_error(keys, times(60, "ash 123\n") + "el456\n"), R"("pad")"));
  EXPECT_LT(
      first_error("'columns':[{'name':'n','length':5000,'type':'integer'}]", std::string(5000, 'x') + "1\n")
          .size(),
      600U);
  EXPECT_LT(
      first_error("'columns':[{'name':'n','length':5000,'type':'integer'}]", std::string(4999, 'x') + "1\n")
          .size(),
      600U);
}

TEST(Hints, SuggestOnlyANearMiss) {
  const std::vector<std::string_view> names{"state", "name"};
  EXPECT_EQ(suggest("nmae", names), R"(Perhaps you meant "name".)");
  EXPECT_EQ(suggest("id", names), "It is one of: state, name.");
}

}  // namespace
}  // namespace fixedwidth::support
