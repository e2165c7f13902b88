#include "reading.h"

namespace fixedwidth::support {
namespace {

std::string with_column(const std::string& keys) { return read("'columns':[{'name':'a'," + keys + "}]", ""); }

TEST(Spec, PositionsMayBeGivenInAnyWay) {
  for (const char* keys :
       {"'columns':[{'length':1},{'name':'a','length':2},{'name':'b','length':3}]",
        "'origin':0,'columns':[{'name':'a','start':1,'end':2},{'name':'b','end':5}]",
        "'origin':1,'columns':[{'name':'a','end':3,'length':2},{'name':'b','start':'4','length':3.0}]"}) {
    EXPECT_EQ(read(keys, "xabcde\n"), "ab|cde") << keys;
  }
  EXPECT_EQ(read("'columns':[{'name':'b','start':2,'length':2},{'name':'a','start':0,'length':3}]", "wxyz\n"),
            "yz|wxy");
}

TEST(Spec, PositionsThatMakeNoSense) {
  EXPECT_TRUE(holds(with_column("'start':1,'length':1"), R"(no "origin" is given)"));
  EXPECT_TRUE(holds(with_column("'start':3,'end':2"), "before its start"));
  EXPECT_TRUE(holds(with_column("'start':0,'end':2,'length':2"), "disagree"));
  EXPECT_TRUE(holds(with_column("'type':'text'"), R"(it needs "length")"));
  EXPECT_TRUE(holds(with_column("'length':1.5"), "whole number"));
  EXPECT_TRUE(holds(with_column("'length':1,'from':'line'"), "no position"));
  EXPECT_TRUE(
      holds(read("'record_length':1,'columns':[{'name':'a','length':2}]", ""), R"(past "record_length")"));
}

TEST(Spec, AMisspellingGetsAHint) {
  EXPECT_TRUE(holds(with_column("'lenght':1"), R"(Perhaps you meant "length")"));
  EXPECT_TRUE(holds(with_column("'length':1,'trim':'all'"), "one of: right, left"));
  EXPECT_TRUE(holds(with_column("'length':1,'when':{'field':'aa','value':1}"), R"(Perhaps you meant "a")"));
  EXPECT_TRUE(holds(read("'encoding':'klingon','columns':[{'length':1}]", ""), "unknown encoding"));
  EXPECT_TRUE(holds(read("'columns':[", ""), "invalid JSON"));
}

TEST(Spec, KeysThatDoNotFitTheColumn) {
  EXPECT_TRUE(holds(with_column("'length':2,'storage':'binary'"), R"(needs "signed")"));
  EXPECT_TRUE(holds(with_column("'length':5,'storage':'ibm_float'"), "4 or 8 bytes"));
  EXPECT_TRUE(holds(with_column("'length':6,'format':'YYMMDD'"), "first_year"));
  EXPECT_TRUE(holds(with_column("'length':8,'format':'YYYYMIDD'"), "no month"));
  EXPECT_TRUE(holds(with_column("'length':8,'format':'YYYYMMDD','type':'integer'"), "does not apply"));
  EXPECT_TRUE(
      holds(with_column("'length':1,'type':'integer','default':'x'"), "no value of the type integer"));
  EXPECT_TRUE(holds(with_column("'length':1,'pattern':'('"), R"("pattern")"));
}

TEST(Spec, ReferencesCannotGoInCircles) {
  EXPECT_TRUE(holds(with_column("'length':1,'when':{'field':'a','value':1}"), "22023"));
  EXPECT_TRUE(holds(
      read("'columns':[{'name':'a','length':1,'repeat':{'count':'n','max':2}},{'name':'n','length':1}]", ""),
      "must come before"));
  EXPECT_TRUE(holds(read("'records':[{'name':'x','columns':[{'name':'a','from':'y.a'}]},"
                         "{'name':'y','columns':[{'name':'a','from':'x.a'}]}]",
                         ""),
                    "circle"));
}

TEST(Spec, TheTopGivesEveryColumnItsDefaults) {
  EXPECT_EQ(read("'trim':'BOTH','null_if':['-'],'columns':[{'name':'a','length':3},{'name':'b','length':3},"
                 "{'name':'c','length':3,'trim':'none','null_if':[]}]",
                 " a  -  - \n"),
            "a|NULL| - ");
}

}  // namespace
}  // namespace fixedwidth::support
