#include "common/limits.h"
#include "importing.h"

namespace fixedwidth::importing {
namespace {

Import csvkit(std::string source, std::string overrides = "{}") {
  return {"csvkit", std::move(source), std::move(overrides)};
}

Import fairway(const std::string& keys, const std::string& more = "", std::string overrides = "{}") {
  return {"fairway", "columns:\n- {name: N, start: 1, length: 3, " + keys + "}\n" + more,
          std::move(overrides)};
}

Import ddi(const std::string& file, const std::string& variables) {
  return {"ddi", "<?xml version='1.0'?>\n<codeBook><fileDscr><fileTxt>" + file +
                     "</fileTxt></fileDscr>\n<dataDscr>" + variables + "</dataDscr></codeBook>"};
}

TEST(Csvkit, SchemasAsSpreadsheetsSaveThem) {
  for (const char* source :
       {"column,start,length\nid,0,2\nfull-name,2,5\n",
        "\xEF\xBB\xBF"
        "Column;Start;Length\r\nID;0;2\r\n;;\r\nFull-Name;2;5",
        "Title\n\nlength\tnote\tcolumn\tstart\n2.0\t\tid\t0\n5\t\tfull-name\t2\n",
        "\"column\", \"start\", \"length\", note\n\"id\", 0, 2,\"a, \"\"b\"\"\nc\"\nfull-name, 2, 5\n"}) {
    EXPECT_EQ(csvkit(source).places(), "id 0+2, full_name 2+5") << source;
  }
  EXPECT_TRUE(csvkit("column,start,length\nid,0,2.5").fails("line 2: \"length\" must be a whole number"));
  EXPECT_TRUE(csvkit("name,from,to\nid,0,2").fails("no row has the headings"));
  EXPECT_TRUE(csvkit("column,start,length\nid,0,2\nID,2,2").fails("used twice"));
}

TEST(Csvkit, TheFirstStartSettlesTheOrigin) {
  EXPECT_EQ(csvkit("column,start,length\na,1,2").spec()["origin"], 1);
  EXPECT_EQ(csvkit("column,start,length\nb,3,2\na,1,2").spec()["origin"], 0);
}

TEST(Fairway, Columns) {
  EXPECT_EQ(fairway("").keys(), R"({"type": "text", "trim": "none"})"_json);
  EXPECT_EQ(fairway("type: String, trim: true").keys(), R"({"type": "text", "trim": "both"})"_json);
  EXPECT_EQ(fairway("type: 'DECIMAL(3,1)'").keys()["type"], "numeric(3,1)");
  EXPECT_TRUE(fairway("type: 'INT); DROP TABLE t'").fails("line 2: cannot translate the type"));
  EXPECT_TRUE(fairway("lenght: 2").fails("Perhaps you meant \"length\""));
}

TEST(Fairway, BadValuesBecomeNullOnlyWhereItSaysSo) {
  EXPECT_FALSE(fairway("type: LONG").spec().contains("on_error"));
  EXPECT_EQ(fairway("type: LONG, cast_mode: adaptive").keys()["on_error"], "null");
  EXPECT_FALSE(
      fairway("cast_mode: adaptive", "type_enforcement: {on_fail: strict}").keys().contains("on_error"));
  const Import import = fairway("cast_mode: strict", "type_enforcement: {on_fail: null}");
  EXPECT_EQ(import.spec()["on_error"], "null");
  EXPECT_EQ(import.keys()["on_error"], "stop");
}

TEST(Fairway, SettingsMayComeFromTheTablesEntry) {
  const Import import = fairway("",
                                "record_type_filter: {position: 0, length: 2, value: 01}\n"
                                "tables:\n- {name: t, min_line_length: 4, naming_pattern: '(?P<Year>\\d+)'}");
  EXPECT_EQ(import.spec()["when"], R"({"start": 0, "length": 2, "value": "01"})"_json);
  EXPECT_EQ(import.spec()["min_length"], 4);
  EXPECT_EQ(import.places(), "n 1+3, year");
  EXPECT_EQ(import.keys(1)["from"], "file.Year");
}

TEST(Ddi, Rectangular) {
  const Import import =
      ddi("<fileType charset='ISO-8859-1'/>",
          "<var name='WT' dcml='2'><location StartPos='1' EndPos='6'/><labl>Weight &amp; all</labl></var>"
          "<var name='ST'><location StartPos='7' width='2'/><varFormat type='character'/></var>");
  EXPECT_EQ(import.places(), "wt 1+6, st 7+2");
  EXPECT_EQ(import.keys(),
            R"j({"type": "numeric(6,2)", "decimals": 2, "description": "Weight & all"})j"_json);
  EXPECT_EQ(import.spec()["encoding"], "ISO-8859-1");
  EXPECT_TRUE(ddi("", "<var name='A'><location StartPos='1' EndPos='2' width='3'/></var>")
                  .fails("line 3: \"width\""));
  EXPECT_TRUE(ddi("", "<var>").fails("invalid XML"));
  EXPECT_TRUE(ddi("", repeated("<a>", 200'000) + repeated("</a>", 200'000)).fails("no variables"));
}

TEST(Ddi, Hierarchical) {
  const Json types = ddi("<fileStrc type='hierarchical'><recGrp recidvar='T' rectype='H'/><recGrp "
                         "recidvar='T' rectype='P'/></fileStrc>",
                         "<var name='T' rectype='H P'><location StartPos='1' width='1'/></var>"
                         "<var name='AGE' rectype='P'><location StartPos='2' width='3'/></var>")
                         .spec()["records"];
  EXPECT_EQ(Import::places_of(types[0]), "t 1+1");
  EXPECT_EQ(Import::places_of(types[1]), "t 1+1, age 2+3");
  EXPECT_EQ(types[1]["when"], R"({"start": 1, "length": 1, "value": "P"})"_json);
}

TEST(Yaml, AliasesAndMergeKeys) {
  EXPECT_EQ((Import{"fairway",
                    "base: &b {length: 2, type: INT}\nCOLUMNS:\n- {<<: *b, Name: a, start: 0}\n"
                    "- {<<: *b, name: b, start: 2, length: 1}"}
                 .places()),
            "a 0+2, b 2+1");
  EXPECT_TRUE((Import{"fairway", "columns:\n\t- name: a\n\t  start: 0"}.fails("tabs")));
  EXPECT_TRUE(fairway("start: 2").fails("appears twice"));
  EXPECT_TRUE(fairway("", "a: &a [*a]").fails("a value that holds it"));
  EXPECT_TRUE(fairway("", "]").fails("line 3: invalid YAML"));
  EXPECT_TRUE((Import{"fairway", ","}.fails("invalid YAML")));
}

TEST(Yaml, Limits) {
  const auto chain = [](int links, int aliases) {
    std::string text = "a0: &a0 x\n";
    for (int i = 1; i < links; ++i)
      text += concat('a', i, ": &a", i, " [", repeated(concat("*a", i - 1, ", "), aliases), "]\n");
    return fairway("", text);
  };
  EXPECT_TRUE(chain(20, 10).fails("aliases add more than the limit"));
  EXPECT_TRUE(chain(100, 1).fails("nests deeper than the limit"));
  EXPECT_TRUE(fairway("", "a: " + repeated("[", 100'000)).fails("54000"));
  EXPECT_TRUE(fairway("", std::string(limits::kYamlBytes, '\n')).fails("larger than the limit"));
}

TEST(Overrides, PatchOneColumnByName) {
  const auto patched = [](const std::string& column) {
    return csvkit("column,start,length\nborn-on,0,8\nb,8,2",
                  R"({"long": null, "columns": [)" + column + "]}");
  };
  EXPECT_EQ(patched(R"({"name": "BORN-ON", "format": "YYYYMMDD"})").keys(), R"({"format": "YYYYMMDD"})"_json);
  EXPECT_FALSE(patched("").spec().contains("long"));
  EXPECT_EQ(patched(R"({"name": "b", "null_if": [-9.90, 123456789012345678901]})").keys(1)["null_if"],
            R"(["-9.90", "123456789012345678901"])"_json);
  EXPECT_EQ(patched(R"({"name": "n", "from": "line"})").places(), "born_on 0+8, b 8+2, n");
  EXPECT_EQ(patched(R"j({"name": "b", "expression": "upper(b)"})j").places(), "born_on 0+8, b 8+2, b");
  EXPECT_TRUE(patched(R"({"name": "born", "type": "date"})").fails("no column \"born\" to override"));
  EXPECT_TRUE(patched(R"({"name": "b", "tpye": "date"})").fails("Perhaps you meant \"type\""));
  EXPECT_TRUE(patched(R"({"name": "b"}, {"name": "B"})").fails("twice"));
  EXPECT_TRUE(patched("1").fails("list of objects"));
}

TEST(Overrides, AreCheckedLikeASpec) {
  const std::string schema = "column,start,length\na,0,1";
  EXPECT_TRUE(csvkit(schema, "[]").fails("must be a JSON object"));
  EXPECT_TRUE(csvkit(schema, R"({"floats": "ibm"})").fails("unknown key \"floats\""));
  EXPECT_TRUE(csvkit(schema, R"({"records": []})").fails("no record types"));
  EXPECT_TRUE(csvkit(schema, repeated("[", 100) + repeated("]", 100)).fails("54000"));
  EXPECT_TRUE((Import{"copybok", ""}.fails("Perhaps you meant \"copybook\"")));
}

}  // namespace
}  // namespace fixedwidth::importing
