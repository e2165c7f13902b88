#include "common/limits.h"
#include "importing.h"

namespace fixedwidth::importing {
namespace {

Import table(std::string source, std::string overrides = "{}") {
  return {"table", std::move(source), std::move(overrides)};
}

// A table of one field, with these cells under "Type", "Format" and "Description".
Import typed(int length, const std::string& cells, std::string overrides = "{}") {
  return table(concat("Name|Length|Type|Format|Description\nv|", length, "|", cells), std::move(overrides));
}

TEST(Table, AsPeopleSaveOrPasteIt) {
  for (const char* source :
       {"Field Name,Start,Length\nID,1,2\nTree Name,3,5\n",
        "Trees, version 2\n\nFIELD;FROM;TO\nId;1;2\n;;\nTree-Name;3;7\nTotal;;7\nNote: ask us; or not\n",
        "name\tstart\tlength\nid\t1.0\t2\ntree name\t3\t5\nTotal\t4\t7\n",
        "#,\"Start\nPosition\",Size,Name\n1,1,2,id\n2,3,5,\"Tree, name\"\n",
        "| Position | Name |\n|:--|---|\n| 1-2 | **ID** |\n| 3 \u2013 7 | `tree_name` |\n\nSee the notes.\n",
        "+------+-------+\n| Name | Bytes |\n+======+=======+\n| id | 2 |\n+--+--+\n| tree name | 5 |\n",
        R"(Variable   Columns  Type
--------
ID          1-  2  Integer
TREE NAME   3-  7  Character
------

ID     is the first 2 of these)",
        "var start end width\nid 1 2 2\ntree name 3 7 5\n",
        "            Position\nField      From   To\nId            1    2\nTree name     3    7\n",
        "Name,Position,,Notes\n,From,To,\nid,1,2,\ntree name,3,7,\n",
        "Name\u00a0\u00a0Bytes\nid\u00a0\u00a0\u00a0\u00a0\u00a0\u00a02\ntree name\u00a05\n",
        "Name,Size\n[id](http://example.org),\uff12\ntree name,5\n",
        "Position,Name,Length\n1,id,2\n2,tree name,5\n",
        "Column,Field,Length\n1,id,2\n3,tree name,5\n",
        "Posi\u00e7\u00e3o inicial;Tamanho;Nome\n1;2;id\n3;5;tree name\n",
        "Name,Picture\nid,9(2)\ntree name,X(5)\n",
        "name,start,end\nid,1,2\nPage 2\nname,start,end\ntree name,3,7\n",
        "│ Name │ Size │\n├─┼─┤\n│ id │ 2 │\n│ tree name │ 5* │",
        "Name:Start:Length\nid:1:2\ntree name:3:5",
        "Name~# of Bytes\nid~2\ntree name~5",
        "|Name|Size|\n|id|2|\n|tree name|5|\n```\n|1 2|3|\n```",
        "Name,Position\nid,0\ntree,1\nage,2\n\nName,Size\nid,2\ntree name,5",
        "Name,Size\nid,2\ntree name,5\n\nIn short\nName,Position\nid,1-2\ntree name,3-7",
        R"(Variable  Start   End
 Name    Column Column Type
id            1      2 A
tree name     3      7 A)",
        "Name,Start,Size\nid,1,2\ntree name,3,5\n,7,= Total record length",
        "\u9805\u76ee\u540d,\u30d0\u30a4\u30c8\u6570\nid,2\ntree name,5",
        "Field,Width\nid,2\ntree name,5\nTotal,7\n"}) {
    SCOPED_TRACE(source);
    EXPECT_EQ(table(source).places(), "id 1+2, tree_name 3+5");
  }
}

TEST(Table, NamesAndFillers) {
  EXPECT_EQ(table("Name,Length\nFiller,1\nAmount ($),1\nFILLER,1\nS/N,1\ns n,1\n1st,1\nTotal,1\n,1").places(),
            "- 1+1, amount 2+1, - 3+1, s_n 4+1, s_n_2 5+1, _1st 6+1, total 7+1, - 8+1");
  EXPECT_EQ(table("Name,Length\n\u00c9T\u00c9,1").places(), "\u00e9t\u00e9 1+1");
  EXPECT_EQ(table("Name,Length\n2,1\nRest of the record: blanks,3\nCR/LF,2").places(),
            "_2 1+1, - 2+3, - 5+2");
  const std::string name(70, 'n');
  EXPECT_EQ(table(concat("Name,Length\nPark: ", name, ",1")).places(), "park 1+1");
  EXPECT_EQ(table(concat("Name,Length\n", name, ",1\n", name, ",1")).places(),
            concat(name.substr(0, 63), " 1+1, ", name.substr(0, 61), "_2 2+1"));
  EXPECT_EQ(
      table("Name  Start  End  Description\nid        1    2  The first\n                  of 2\n").keys(),
      R"({"type": "text", "description": "The first of 2"})"_json);
}

TEST(Table, TheOriginIsTheLowestStart) {
  EXPECT_EQ(table("name,start,length\nb,2,1\na,0,2").spec()["origin"], 0);
  EXPECT_EQ(table("name,start,length\nb,3,1\na,1,2").spec()["origin"], 1);
  EXPECT_TRUE(table("name,start,length\nb,5,1\na,3,2").fails("line 3: the lowest start is 3"));
  EXPECT_EQ(table("name,start,length\na,3,2", R"({"origin": 1})").spec()["origin"], 1);
  EXPECT_EQ(table("name,length\na,3", R"({"origin": 0})").places(), "a 0+3");
}

TEST(Table, NoRowIsLostInSilence) {
  EXPECT_TRUE(
      table("name,start,end,length\na,1,2,2\nb,3,6,5").fails("line 3: the positions of \"b\" disagree"));
  EXPECT_TRUE(table("name,start,end\na,0,2\nb,2,6").fails("line 3: the field starts at 2, within"));
  EXPECT_TRUE(table("name,positions\na,1-Feb\nb,3-6").fails("line 2: \"positions\" must be"));
  EXPECT_TRUE(
      table("name,start,length\na,1,2\nb,,\nc,9,1").fails("line 3: cannot find the position of \"b\""));
  EXPECT_TRUE(table("name,length\na,2\nb,\nc,1").fails("line 3: cannot find the position"));
  for (const char* rows : {"a,?\nb,2", "a,\nb,2", "b,2\na,TBD", "b,2\na,"})
    EXPECT_TRUE(table(concat("name,length\n", rows)).fails("cannot find the position of \"a\"")) << rows;
  EXPECT_TRUE(table("name,start,length\na,,3\nb,3,2").fails("line 2: cannot find the position"));
  EXPECT_TRUE(table("name,length\n,2\n,3").fails("no field has a name"));
  EXPECT_TRUE(table("name,length,type\na,2,N\nb,,N").fails("line 3"));
  EXPECT_TRUE(table("name,start,length\na,1,some").fails("line 2: \"length\" must be"));
  EXPECT_TRUE(table("name,start,length\na,1,1.000").fails("line 2"));
  EXPECT_TRUE(
      table("name,at,length\na,1,2\nb,5,2").fails("line 1: the column \"at\" seems to hold positions"));
  EXPECT_TRUE(table("Name  Columns\nA       1-2\nB       3-4O\n").fails("line 3"));
  EXPECT_TRUE(table("name,start,end,size\na,1,2,2\nTrees\nname,start,end,size\nb,1,3,2")
                  .fails("line 4: this is the second"));
  EXPECT_TRUE(table("name,start,length\n").fails("no row has headings"));
  EXPECT_TRUE(table("what,where\na,1-2").fails("no row has headings"));
}

TEST(Table, HeadingsMayBeMapped) {
  EXPECT_EQ(
      table("What,Where,End\na,1-2,9", R"({"headings": {"what": "name", "WHERE": "range", "End": null}})")
          .places(),
      "a 1+2");
  EXPECT_TRUE(table("a,b", R"({"headings": {"a": "colour"}})").fails("is no meaning"));
}

TEST(Table, OneOfSeveralIsChosen) {
  for (const char* source : {"name,start,end\na,1,2\nb,3,4\nname,start,end\nc,1,9\nd,10,x\n",
                             "name,start,end\na,1,2\nb,3,4\nParks\nc,1,9\n"}) {
    EXPECT_TRUE(table(source).fails("this is the second of 2 layouts"));
    EXPECT_EQ(table(source, R"({"table": 1})").places(), "a 1+2, b 3+2");
    EXPECT_TRUE(table(source, R"({"table": 3})").fails("there is no table 3"));
  }
}

TEST(Table, RecordTypes) {
  const Json types = table(
                         "Record Type,Field,Start,End,Value\nHeader,Record Type,1,1,H\n,Day,2,9,\n"
                         "D,Kind,1,1,\nD,Amount,2,5,\nAll,Check,10,10,")
                         .spec()["records"];
  EXPECT_EQ(types[0]["name"], "header");
  EXPECT_EQ(types[0]["when"], R"([{"start": 1, "length": 1, "value": ["H"]}])"_json);
  EXPECT_EQ(types[1]["when"][0]["value"], R"(["D"])"_json);
  EXPECT_EQ(Import::places_of(types[1]), "kind 1+1, amount 2+4, check 10+1");
}

// As in "header 1=H, detail 1=D 2=01".
std::string tests_of(const Import& import) {
  const Json spec = import.spec();
  return join(spec.at("records"), ", ", [](const Json& record) {
    std::string text = record["name"];
    for (const Json& test : record.value("when", Json::array()))
      text += concat(' ', test["start"], '=', test["value"][0].get<std::string>());
    return text;
  });
}

// Two tables, whose first fields have this name and these descriptions.
Import two_tables(const std::string& name, const std::string& first, const std::string& second,
                  std::string overrides = "{}") {
  const std::string heading = "\n\n|Field|Start|End|Description|\n|-|-|-|-|\n|";
  return table(
      concat("## 2.1 Header Record (9 bytes)", heading, name, "|1|1|", first, "|\n|Day|2|9||\n\n",
             "**Detail record**\n\nOne for each tree.", heading, name, "|1|1|", second, "|\n|Tree|2|5||\n"),
      std::move(overrides));
}

TEST(Table, TablesWithCodesAreRecordTypes) {
  for (const std::string form : {"Always \"?\"", "'?'", "Must be ?.", "Constant: `?`", "Fixed value ?"}) {
    const auto with = [&](char code) { return std::string(form).replace(form.find('?'), 1, 1, code); };
    EXPECT_EQ(tests_of(two_tables("Marker", with('H'), with('D'))), "header 1=H, detail 1=D") << form;
  }
  EXPECT_EQ(tests_of(two_tables("Record Type", "H = header", "D")), "header 1=H, detail 1=D");
  EXPECT_EQ(tests_of(two_tables("REC-TYPE", "A header has \u201c1\u201d here", "5 (detail)")),
            "header 1=1, detail 1=5");
  EXPECT_EQ(Import::places_of(two_tables("Kind", "H", "D").spec()["records"][1]), "kind 1+1, tree 2+4");
  EXPECT_EQ(tests_of(table("01 File Header Record\nName,Length\nRecord Type,2\nDay,8\n\n"
                           "Trailer (type 99)\nName,Length\nRecord Type,2\nCount,4")),
            "01_file_header 1=01, trailer 1=99");
  EXPECT_EQ(tests_of(table("Head,,\nName,Size,Value\nBank,3,\nRecord Type,1,0\n"
                           "A,,\nName,Size,Value\nBank,3,\nRecord Type,1,3\nSegment,1,A\n"
                           "B,,\nName,Size,Value\nBank,3,\nRecord Type,1,3\nSegment,1,B\n")),
            "head 4=0, a 4=3 5=A, b 4=3 5=B");
}

TEST(Table, ACodeIsNeverGuessed) {
  for (const Import& import :
       {two_tables("Marker", "H", "D"), two_tables("Record Type", "", ""), two_tables("Kind", "'H'", "'H'"),
        two_tables("Kind", "'H'", "'D' or 'H'"), two_tables("Kind", "H = head, D = detail", "D"),
        two_tables("Kind", "Always 'HD'", "'D'"), two_tables("Kind", "Always A letter", "'D'")})
    EXPECT_TRUE(import.fails(R"(give each its "when" under "records": "header", "detail")")) << import.source;
  EXPECT_TRUE(
      table("1 Header record\nName,Length\nRecord Type,1\n2 Detail record\nName,Length\nRecord Type,1")
          .fails("the second of 2"));
  EXPECT_TRUE(table("Record,Name,Size\nHead,a,2\nRow,b,2").fails("line 2: no field states the code"));
  EXPECT_EQ(tests_of(two_tables("Kind", "", "", R"({"records": [
                                {"name": "header", "when": [{"start": 1, "length": 1, "value": ["#"]}]}]})")),
            "header 1=#, detail");
}

TEST(Table, ALayoutMayServeSeveralCodes) {
  EXPECT_EQ(table("Park\nName,Size,Value\nKind,1,P\nTree\nName,Size,Value\nKind,1,A\n,,B")
                .spec()["records"][1]["when"][0]["value"],
            R"(["A", "B"])"_json);
  for (const char* codes : {"'D' or 'E'", "D when it is dry, E when it is wet", "Value 'D' = dry, 'E' = wet"})
    EXPECT_EQ(two_tables("Kind", "'H'", codes).spec()["records"][1]["when"][0]["value"],
              R"(["D", "E"])"_json);
}

// A detail between a header and a trailer, whose first fields have these cells under "Size", "Type" and
// "Value".
Import framed(const char* header, const char* detail, const char* trailer, std::string overrides = "{}") {
  return table(concat("Name,Size,Type,Value\nHeader record\nMark,", header,
                      "\nDay,8\n\nTrees\nName,Size,Type,Value\nKey,", detail,
                      "\nTree,5\n\nTrailer\nName,Size,Type,Value\nMark,", trailer, "\nCount,4"),
               std::move(overrides));
}

TEST(Table, TheDetailNeedsNoCode) {
  EXPECT_EQ(tests_of(framed("3,A,HDR", "4,A", "3,A,TRL")), "header 1=HDR, trailer 1=TRL, trees");
  EXPECT_EQ(tests_of(framed("4,A,Fill with 'HEAD'", "4,A", "3,A,TRL")),
            "header 1=HEAD, trailer 1=TRL, trees");
  EXPECT_EQ(tests_of(framed("1,A,H", "4,N", "1,A,T")), "header 1=H, trailer 1=T, trees");
  for (const Import& import : {framed("1,A,H", "4,A", "1,A,T"), framed("3,N,000", "4,N", "3,N,999"),
                               framed("3,A,HDR", "4,A", "3,A"), framed("8,A", "4,A", "8,N")})
    EXPECT_TRUE(import.fails("the second of 3 layouts")) << import.source;
  EXPECT_EQ(framed("1,A,H", "4,N", "1,A,T", R"({"table": 2})").spec()["when"],
            R"([{"not": [{"start": 1, "length": 1, "value": ["H"]}]},
                {"not": [{"start": 1, "length": 1, "value": ["T"]}]}])"_json);
}

TEST(Table, AColumnMayTellTheTablesApart) {
  EXPECT_EQ(tests_of(table("Part,Name,Start,Size,Value\nTop,a,1,1,H\n,b,2,8\nRest,c,1,2,DD\n,d,3,1\n",
                           R"({"records": [{"name": "top", "target": "t"}]})")),
            "top 1=H, rest 1=DD");
  const std::string parts = "Name,Size,Type\na,2,HDR\nb,2,HDR\nc,3,DE\nd,1,DE";
  EXPECT_TRUE(table(parts).fails("line 4: this is the second of 2 layouts"));
  EXPECT_EQ(table(parts, R"({"table": 2})").places(), "c 1+3, d 4+1");
  EXPECT_EQ(table("Part,Name,Start,Size\nHeader,a,1,1\n,b,2,1\nBody,c,3,1\n,d,4,1").places(),
            "a 1+1, b 2+1, c 3+1, d 4+1");
}

TEST(Table, OneRecordTypeKeepsItsTest) {
  EXPECT_EQ(two_tables("Kind", "H", "D", R"({"table": 2})").spec()["when"],
            R"([{"start": 1, "length": 1, "value": ["D"]}])"_json);
}

TEST(Table, ATableEndsWhereAnotherBegins) {
  EXPECT_EQ(table("|Position|Name|\n|-|-|\n|1-2|id|\n\n|Code|Tree|\n|-|-|\n|3|ash|\n").places(), "id 1+2");
  EXPECT_EQ(table("year,name,start,end\n1,a,1,2\n1,b,3,4\n2,a,1,3\n2,b,4,5", R"({"table": 2})").places(),
            "a 1+3, b 4+2");
}

TEST(Table, DotsStandForNumberedFields) {
  EXPECT_EQ(
      table("Name   Columns\nV1     1-2\nF1     3\n .      .\n .      .\nV3     7-8\nF3     9\n").places(),
      "v1 1+2, f1 3+1, v2 4+2, f2 6+1, v3 7+2, f3 9+1");
  EXPECT_EQ(table("name,length\nq08,2\n...,\nq11,2\nz,1").places(),
            "q08 1+2, q09 3+2, q10 5+2, q11 7+2, z 9+1");
  for (const char* rows : {"v1,1,2\n...\nv3,6,2", "v1,1,2\n...\nv3,5,1", "a,1,2\n\u2026,\u2026\nz,9,2"})
    EXPECT_TRUE(table(concat("name,start,length\n", rows)).fails("line 3: cannot tell which fields")) << rows;
  EXPECT_TRUE(table("name,length\na,1\n...,...\nz,1").fails("line 3: cannot tell which fields"));
  EXPECT_TRUE(table(concat("name,length\n", repeated("v1,1\n...\nv9999,1\n", 99))).fails("expands past"));
}

TEST(Table, NumbersAsSpreadsheetsWriteThem) {
  for (const char* rows :
       {"a;1;1.210\nb;1.211;9", "a;1;1,210\nb;1,211;9", "a;1.000;1210.000\nb;1211.000;9.000",
        "a;1E+00;1.21E+03\nb;1.211E+03;9E+00", "a;1,0;1210,0\nb;1211,0;9,0"})
    EXPECT_EQ(table(concat("name;start;length\n", rows)).places(), "a 1+1210, b 1211+9") << rows;
  EXPECT_EQ(table("name,start,length\na,1E+00,9E+00\nb,1E+01,2E+00").places(), "a 1+9, b 10+2");
  EXPECT_TRUE(table("name,start,length\na,1E+00,1E+01\nb,1E+01,2E+00").fails("line 3: a spreadsheet may"));
  EXPECT_TRUE(table("name,length\na,1E+01\nb,2E+00").fails("line 2: a spreadsheet may"));
  EXPECT_TRUE(table("name,start,length\na,1,1.5E+00").fails("line 2"));
}

TEST(Table, SlipsThatChangeNoValue) {
  EXPECT_EQ(table("name,start,end,length\na,1,2,2\nFiller,3,9,5\nb,10,10,1").places(),
            "a 1+2, - 3+7, b 10+1");
  EXPECT_EQ(table("name,start,end,length\nFiller,1,8,6\na,9,9,1").places(), "- 1+8, a 9+1");
  EXPECT_EQ(table("name,start,end,length\na,0,2,2\nb,2,6,4").places(), "a 0+2, b 2+4");
  EXPECT_EQ(table("name,start,end,length\na,0,2,2\nb,5,9,4").places(), "a 0+2, b 5+4");
  EXPECT_EQ(table("name,start,end,length\na,1,2,2\nFiller,3,4,1\nb,4,5,2").places(), "a 1+2, - 3+2, b 4+2");
  EXPECT_TRUE(table("name,start,end,length\na,0,2,2\nb,2,6,4\nc,6,7,2").fails("line 4: the positions"));
  EXPECT_TRUE(table("name,start,end,length\na,1,3,2\nb,4,8,4").fails("line 2: the positions"));
  EXPECT_TRUE(table("name,start,end,length\na,1,2,2\nb,3,9,5\nc,10,10,1").fails("line 3: the positions"));
}

TEST(Table, LengthsAndFormatsInWords) {
  EXPECT_EQ(table("Bank Field|Len\na|2 bytes\nb|3AN\nc|9(2)V99").places(), "a 1+2, b 3+3, c 6+4");
  EXPECT_EQ(table("Name|Where|Len\na|1-2|2\nb|5-7|3").places(), "a 1+2, b 5+3");
  EXPECT_TRUE(table("Name|Codes|Len\na|1-9|1").fails("line 2: the positions of"));
  EXPECT_TRUE(table("Name|Position|Len\na|1-3|9(4)").fails("line 2: the picture"));
  EXPECT_EQ(table("Name|Type\na|9(2)\nb|X(3)").places(), "a 1+2, b 3+3");
  EXPECT_EQ(typed(1, "|M/F").keys(), R"({"type": "text", "description": "M/F"})"_json);
  EXPECT_EQ(typed(2, "N|01").keys()["type"], "numeric");
  EXPECT_EQ(typed(6, "|Four digits and 2 implied decimals").keys()["decimals"], 2);
  EXPECT_EQ(table("Name|Size|Type|Rule\na|6|N|Has 2 implied decimals").keys()["decimals"], 2);
  for (const char* cells : {"|S9(4) COMP", "|Binary", "|N2", "N|In cents"})
    EXPECT_TRUE(typed(6, cells).fails("line 2: cannot translate the format")) << cells;
}

TEST(Table, NamesUnderOtherHeadings) {
  EXPECT_EQ(table("Field,Description,Size\nA,id,1\nB,tree,1\nC,age,1").places(), "id 1+1, tree 2+1, age 3+1");
  for (const char* source : {"Name / Description|Content|Start|End\nid|Fixed|1|2\ntree||3|7",
                             "Req,Abbr,Start,Length\nY,id,1,2\nY,tree,3,5",
                             "Item,Form,,Length,Position\n,Item,Col.,,\nid,1,all,2,1\ntree,2,all,5,3",
                             "Campos;Comienzo;Longitud\nid;1;2\ntree;3;5"})
    EXPECT_EQ(table(source).places(), "id 1+2, tree 3+5") << source;
  EXPECT_EQ(table("Name|Type & Length|Start|End\na|9(2)|1|2").keys()["type"], "smallint");
  EXPECT_TRUE(table("Size,Type,Description\n2,N,Id\n5,A,").fails("line 3: the field has a type but no name"));
  EXPECT_TRUE(table("Name|Start / Length\na|1-2\nb|3-5").fails("no row has headings"));
}

TEST(Table, RowsThatAreNoFields) {
  for (const char* rows :
       {"keys,1,,0\nid,1,2,2\nplant,3,,0\ntree,3,7,5", "id,1,2,2\ntree,3,7,5\nsource,-,-,"})
    EXPECT_EQ(table(concat("name,start,end,length\n", rows)).places(), "id 1+2, tree 3+5") << rows;
  const Import codes = table("Start,Size,Name,Type,Label\n1,2,park,11,North\n,,,12,South\n3,1,tree,1,Ash");
  EXPECT_EQ(codes.places(), "park 1+2, tree 3+1");
  EXPECT_EQ(codes.keys()["type"], "text");
}

TEST(Table, SlicesNeedNoLengths) {
  EXPECT_EQ(table("name,start,end\na,0,2\nb,2,6\nc,6,7").places(), "a 0+2, b 2+4, c 6+1");
  EXPECT_EQ(table("name,start,end\na,0,2\nb,2,6\nc,6,7\nd,8,9").places(), "a 0+2, b 2+4, c 6+1, d 8+1");
  EXPECT_EQ(table("name,start,end\na,4,6\nb,6,7\nc,7,9", R"({"origin": 0})").places(), "a 4+2, b 6+1, c 7+2");
  EXPECT_EQ(table("name,start,end\na,0,2\nb,3,6\nc,7,8").places(), "a 0+3, b 3+4, c 7+2");
  EXPECT_TRUE(table("name,start,end\na,1,3\nb,3,6\nc,6,8").fails("line 3: the field starts at 3, within"));
}

TEST(Table, Codebooks) {
  const std::string codes = repeated("\n\t\t\t\t1\tONE OF THE MANY CODES THAT THIS FIELD MAY HOLD", 4);
  EXPECT_EQ(table(concat("NAME\t\tSIZE\tDESCRIPTION\t\tLOCATION\nID\t2\tPART 1\t\t\t\t\t1 - 2\n", codes,
                         "\n\nTREE\t\t\t5\t\tKIND\t3 - 7\n\n6\t1,000 - 4,999\n7\t5,000+\n", codes,
                         "\n\nAGE\t1\tYEARS\t8 - 8"))
                .places(),
            "id 1+2, tree 3+5, age 8+1");
  EXPECT_EQ(
      table("Variable \t \tColumns\nID\t \t \t1-2\nTREE \t \t3-7\n\n01 \t \tAsh\n02 \t \tOak\n03 \t \tYew")
          .places(),
      "id 1+2, tree 3+5");
  EXPECT_EQ(table("Name    Size  Begin  Codes\nid         2      1  any\n  name last\n\n"
                  "tree       5      3  any\n")
                .places(),
            "id 1+2, tree 3+5");
}

TEST(Table, ScalesAsBanksWriteThem) {
  for (const char* cells :
       {"(4)V99", "N(04)V99", "9(4)V2", "(04)V02", "9(4)V(2)", "Double||`(4)V99`", "N||2 decimais",
        "N||Price (2 decimal places)", "N||It has 4 digits and 2 decimals too", "9(6)||With two decimals."})
    EXPECT_EQ(typed(6, cells).keys().value("decimals", 0), 2) << cells;
  for (const char* cells : {"N||0 decimals", "N||In decimal degrees", "N||Total (1 Dec)", "Numeric|6"})
    EXPECT_EQ(typed(6, cells).keys()["type"], "numeric") << cells;
  EXPECT_FALSE(typed(6, "||3 digits and 2 decimals").keys().contains("decimals"));
  for (const char* cells : {"N||It is rounded to 2 decimals", "Integer||6 decimal digits"})
    EXPECT_TRUE(typed(6, cells).fails("line 2: cannot translate the decimals")) << cells;
}

TEST(Table, TheCodeMayBeInALaterField) {
  EXPECT_EQ(tests_of(table("Park\nName,Size,Remarks\nKey,3,\nLevel,2,\"01\" generated\n"
                           "Tree\nName,Size,Remarks\nKey,3,\nLevel,2,\"02\" generated\n")),
            "park 4=01, tree 4=02");
  EXPECT_EQ(
      tests_of(table("Park\nName,Size,Type\nMark,1,Fixed 'P'\nTree\nName,Size,Type\nMark,1,Fixed 'T'\n")),
      "park 1=P, tree 1=T");
}

TEST(Table, TablesThatFollowACopybook) {
  EXPECT_EQ(table("Level|Name|PIC|Length\n01|rec||7\n05|a|X(2)|2\n88|yes||\n05|g||5\n10|b|9(5)|5").places(),
            "a 1+2, b 3+5");
  EXPECT_EQ(table("Name|PIC|Type\nrec|-|Group\na|X(2)|Label\nFILLER|X(3)|-\nb|9(2)|").places(),
            "a 1+2, - 3+3, b 6+2");
  for (const char* cells : {"S9(5)V99|COMP-3", "S9(5)V99|Packed decimal"}) {
    for (const char* heading : {"Usage", "Type"}) {
      const Import import = table(concat("Name|PIC|", heading, "\na|", cells));
      EXPECT_EQ(import.places(), "a 1+4");
      EXPECT_EQ(import.keys(), R"({"type": "numeric", "decimals": 2, "storage": "packed"})"_json);
    }
  }
  EXPECT_EQ(table("Name|PIC|Size\na|9(4)V99 (a rate)|6.2").keys(),
            R"({"type": "numeric", "decimals": 2})"_json);
  EXPECT_EQ(table("Offset|Length|Name\n+0|2|a\n+2|1|b").places(), "a 0+2, b 2+1");
  EXPECT_EQ(table("Level|Name|Type|Size\n1|a|Group|2\n2|b||1").places(), "a 1+2, b 3+1");
  EXPECT_TRUE(table("Name|PIC|Type\na|9(4)|Binary").fails("line 2: cannot translate the type"));
  for (const char* note : {"REDEFINES a", "OCCURS 3 TIMES"})
    EXPECT_TRUE(table(concat("Name|PIC|Notes\na|X(2)|\nb|9(2)|", note)).fails("line 3: cannot translate"))
        << note;
}

TEST(Table, Types) {
  const Json cents = R"({"type": "numeric", "decimals": 2})"_json;
  for (const char* cells :
       {"9(4)V99", "N|9999v99", "Decimal(6,2)", "F6.2", "6.2", "Numeric|$$$$cc", "Num (2 decimals)"})
    EXPECT_EQ(typed(6, cells).keys(), cents) << cells;
  for (const char* cells : {"", "AN", "A/N", "X(6)", "Alphanumeric", "VARCHAR2(6)", "$6.", "$CHAR6.", "A6"})
    EXPECT_EQ(typed(6, cells).keys(), R"({"type": "text"})"_json) << cells;
  for (const char* cells : {"CCYYMMDD", "Date|YYYYMMDD", "N|yyyymmdd", "Date (YYYYMMDD)", "YYMMDD8."})
    EXPECT_EQ(typed(8, cells).keys(), R"({"format": "YYYYMMDD"})"_json) << cells;
  EXPECT_EQ(table("Field,Size,Contents\nv,6,$$$$cc").keys(), cents);
  EXPECT_EQ(typed(9, "A9").keys()["type"], "text");
  EXPECT_EQ(typed(6, "Integer").keys()["type"], "integer");
  EXPECT_EQ(typed(6, "N||Two implied decimals").keys()["decimals"], 2);
  EXPECT_EQ(typed(10, "Date||As MM/DD/YYYY").keys()["format"], "MM/DD/YYYY");
  EXPECT_EQ(typed(6, "HHMMSS").keys()["format"], "HH24MISS");
  EXPECT_EQ(typed(6, "S9(4)V99").keys()["storage"], "zoned");
  EXPECT_EQ(typed(7, "S9(4)V99").keys(), cents);
  EXPECT_EQ(typed(4, "S9(5)V99 COMP-3").keys()["storage"], "packed");
  EXPECT_EQ(table("name,length,decimals\na,6,2").keys(), cents);
  for (const char* cell : {"9(4)V99", "(04)V99", "F6.2"})
    EXPECT_EQ(table(concat("name,length,Aufbau\na,6,", cell)).keys(), cents) << cell;
  EXPECT_EQ(table("name,start,end,length,occurs\na,1,6,2,3").keys()["repeat"], 3);
}

TEST(Table, ATypeThatIsNotClearIsRefused) {
  for (const char* type : {"Binary", "PD", "COMP", "Numeric(2)", "Dec 2", "9P 2"})
    EXPECT_TRUE(typed(6, type).fails(concat("line 2: cannot translate the type \"", type, '"'))) << type;
  EXPECT_EQ(typed(6, "Binary", R"({"columns": [{"name": "v", "type": "int"}]})").keys()["type"], "int");
  EXPECT_TRUE(typed(6, "N2").fails("the type"));
  EXPECT_TRUE(typed(6, "9(5)V99").fails("takes 7 positions"));
  EXPECT_TRUE(typed(6, "N||With implied decimals").fails("the implied decimals"));
}

TEST(Table, WhatCannotBeReadSafelyStaysText) {
  for (const char* type : {"Julian", "FA2", "YYMMDD"})
    EXPECT_EQ(typed(6, type).keys(), Json({{"type", "text"}, {"description", type}}));
  EXPECT_EQ(typed(6, "Date").keys()["type"], "text");
  EXPECT_EQ(typed(6, "YYMMDD", R"({"first_year": 1950})").keys()["format"], "YYMMDD");
  EXPECT_TRUE(typed(6, "YYMMDD", R"({"columns": [{"name": "v", "type": "date"}]})").fails("first_year"));
}

TEST(Table, AMaskMayStandUnderAnyHeading) {
  EXPECT_EQ(typed(26, "||YYYY-MM-DD-HH.MM.SS.NNNNNN").keys()["format"], "YYYY-MM-DD-HH24.MI.SS.US");
  for (const char* cells : {"N||DDMMYYYY", "||Format: ddmmyyyy."})
    EXPECT_EQ(typed(8, cells).keys()["format"], "DDMMYYYY") << cells;
  for (const char* cells : {"AN||DDMMYYYY", "||DDMMYYYY or nines", "||DD/MM/YYYY", "||TTTTAAAA"})
    EXPECT_EQ(typed(8, cells).keys()["type"], "text") << cells;
}

TEST(Table, APictureMayMiscountWhereThreeNumbersAgree) {
  const auto with = [](const char* picture) {
    return table(concat("Name|From|To|Size|PIC\na|1|6|6|", picture));
  };
  EXPECT_EQ(with("X(5)").places(), "a 1+6");
  EXPECT_EQ(with("9(5)").keys()["type"], "integer");
  EXPECT_EQ(with("9(3)V99").keys()["decimals"], 2);
  for (const char* picture : {"9(9)V99", "9(11)", "S9(3)"})
    EXPECT_TRUE(with(picture).fails("line 2: the picture"));
}

TEST(Table, TheLastFieldMayRunToTheEnd) {
  for (const char* source : {"Name|Position\nid|1-2\ntree|3 to end", "Name|Position\nid|1-2\ntree|3+",
                             "Name,Start,End\nid,1,2\ntree,3,EOL", "Name,Length\nid,2\ntree,Variable"})
    EXPECT_EQ(table(source).spec()["columns"][1],
              R"({"name": "tree", "start": 3, "length": "rest", "type": "text"})"_json);
  EXPECT_EQ(table("Name,Length,Type\nid,2,\nn,rest,Integer").keys(1)["type"], "numeric");
  for (const char* rows : {"a,1,varies\nb,9,1", "b,9,1\na,1,varies"})
    EXPECT_TRUE(table(concat("Name,Start,Length\n", rows)).fails("\"a\" has no fixed length")) << rows;
}

TEST(Table, ALengthMayBeThatOfEachOccurrence) {
  const Import import = table("Position|Length|Field\n1-6|2 each|Months\n7|1|Flag");
  EXPECT_EQ(import.places(), "months 1+2, flag 7+1");
  EXPECT_EQ(import.keys()["repeat"], 3);
  EXPECT_TRUE(table("Position|Length|Field\n1-7|2 each|Months").fails("line 2: the positions"));
}

TEST(Table, TheStartsShowHowALengthCountsItsDecimals) {
  for (const auto& [next, places] :
       {std::pair(5, "a 1+4, b 5+3"), {7, "a 1+6, b 7+4"}, {8, "a 1+7, b 8+5"}}) {
    const Import import = table(concat("Name;Start;Size\na;1;4.2\nb;", next, ";3,1"));
    EXPECT_EQ(import.places(), places);
    EXPECT_EQ(import.keys(1)["decimals"], 1);
  }
  for (const char* rows : {"a;1;4.2\nb;6;1", "a;1;4.2\nb;5;4.2\nc;11;1"})
    EXPECT_TRUE(table(concat("Name;Start;Size\n", rows)).fails("line 2: \"Size\" must be")) << rows;
}

TEST(Table, NoColumnOfDecimalsIsDropped) {
  const auto under = [](const char* heading, int count, std::string overrides = "{}") {
    return table(concat("Name,Size,Type,", heading, "\ntree,5,A,-\nprice,9,N,", count, "\nage,3,N,"),
                 std::move(overrides));
  };
  EXPECT_EQ(under("Precision", 2).keys(1)["decimals"], 2);
  EXPECT_FALSE(under("Precision", 9).keys(1).contains("decimals"));
  EXPECT_TRUE(under("Precision", 7).fails("line 1: the column \"Precision\" seems to hold decimals"));
  const auto in_second_type = [](const char* heading) {
    const std::string start = concat("\nName,Size,Type,Value,", heading, "\nKind,1,A,");
    return table(concat("Park", start, "P\nId,3,N\nArea,6,N,,1\nTree", start, "T\nPrice,6,N,,2"));
  };
  EXPECT_EQ(in_second_type("Precision").spec()["records"][1]["columns"][1]["decimals"], 2);
  EXPECT_TRUE(in_second_type("Nk").fails("line 7: the column \"Nk\" seems to hold decimals"));
  EXPECT_EQ(under("Dec #", 2).keys(1)["decimals"], 2);
  EXPECT_FALSE(table("Name,Size,Type,Precision\nid,22,Number,4").keys().contains("decimals"));
  EXPECT_TRUE(under("Nk", 2).fails("line 1: the column \"Nk\" seems to hold decimals"));
  EXPECT_FALSE(under("Nk", 2, R"({"headings": {"Nk": null}})").keys(1).contains("decimals"));
  EXPECT_EQ(table("Field,Position,,,Notes\n,,,,Ours\n,From,To,Dec.,\na,1,6,2,").keys()["decimals"], 2);
}

TEST(Table, NumbersThatAddUpNeedNoHeadings) {
  for (const char* source :
       {"a,1,2\nb,3,5\nc,8,3\nd,11,4", "Druh;Pole;Od;Do\nN;a;1;2\nA;b;3;7\nD;c;8;10\nA;d;11;14",
        "Pole;Od;Do\na;1;2\nb;3;7\nc;8;10\nd;11;14", "Name,At,Length\na,1,2\nb,3,5\nc,8,3\nd,11,4",
        "Name,Start,Pituus\na,1,2\nb,3,5\nc,8,3\nd,11,4",
        "Trees\n\n  1- 2  a\n  3- 7  b\n  8-10  c\n 11-14  d\n",
        "Columns 1-2: a\nColumns 3-7: b\nColumns 8-10: c\nColumns 11-14: d",
        "S.P  E.P  LEN  NAME\n  1    2    2  a\n  3    7    5  b\n  8   10    3  c\n 11   14    4  d"})
    EXPECT_EQ(table(source).places(), "a 1+2, b 3+5, c 8+3, d 11+4") << source;
  for (const char* source : {"a,1,2\nb,3,5", "a,1,1\nb,2,1\nc,3,1\nd,4,1\ne,5,1",
                             "a,0-4\nb,5-9\nc,10-14\nd,15-19", "a,7,2\nb,9,5\nc,14,3\nd,17,4"})
    EXPECT_TRUE(table(source).fails("line 1: no row has headings")) << source;
  EXPECT_TRUE(table("a,1,2,\nb,3,5,2\nc,8,3,\nd,11,4,").fails("the column no. 4 seems to hold decimals"));
}

TEST(Table, AnAlignedNameMayTouchTheWordBefore) {
  EXPECT_EQ(table("Bytes Units  Label\n1-2   m      a\n4-6   arcsecs b\n8-9   m      c").places(),
            "a 1+2, b 4+3, c 8+2");
}

TEST(Table, AnAlignedLengthMayTouchItsType) {
  EXPECT_EQ(table("Just Type Length Start Name\nL    AN0002      00001 id\nL AN0005 00003 tree").places(),
            "id 1+2, tree 3+5");
}

TEST(Table, ARowMayBeRepeatedForEachCode) {
  EXPECT_EQ(table("Name,Start,Size,Code\na,1,1,X\na,1,1,Y\nb,1,1,\nc,2,1,\nc,3,1,").places(),
            "a 1+1, b 1+1, c 2+1, c_2 3+1");
}

TEST(Table, ALoneRecordTypeTakesNoOthers) {
  EXPECT_EQ(table("Name,Size,Notes\nRecord type,2,Always \"E*\"\nTree,5,").keys()["pattern"], "E\\*");
  EXPECT_EQ(table("RT,Name,Size\nH,rectype,1\nH,tree,5").keys()["pattern"], "H");
  for (const char* cells : {",'D' or 'E'", ",Contains 'V' if void", "A,A = add; C = change",
                            ",Starting value 1", "1,\nType,1,1,2,"})
    EXPECT_FALSE(table(concat("Name,Start,Size,Default,Notes\nType,1,1,", cells)).keys().contains("pattern"))
        << cells;
}

TEST(Table, CodesMayDifferInLength) {
  const auto with = [](const char* code) {
    return table(concat("Park\nName,PIC,Value\nMark,X(3),PRK\n\nTree\nName,PIC,Value\nMark,X(2),", code));
  };
  EXPECT_EQ(tests_of(with("01")), "park 1=PRK, tree 1=01");
  EXPECT_TRUE(with("PR").fails("the second of 2 layouts"));
}

TEST(Table, APictureIsNoCode) {
  EXPECT_EQ(tests_of(table(
                "Park\nName,PIC\nRecord type: 1 (one),9(01)\nTree\nName,PIC\nRecord type: 2 (two),9(01)")),
            "park 1=1, tree 1=2");
}

TEST(Table, DefinitionsBelowATableDescribeItsFields) {
  const Import import = table(
      "Variable  Columns  Type\nID        1-2      Character\nAREA      3-7      Real\n\n"
      "ID     is the key.\n\nAREA   is the size of the park,\n       with 2 implied decimals.");
  EXPECT_EQ(import.keys()["description"], "the key.");
  EXPECT_EQ(import.keys(1)["decimals"], 2);
}

TEST(Table, AHeadingMayStateTheOrigin) {
  EXPECT_EQ(table("Name|Positions (1-indexed)\na|9-12").spec()["origin"], 1);
  EXPECT_EQ(table("Positions are 1-based.\n\nName|Start|Size\na|9|4").spec()["origin"], 1);
  EXPECT_TRUE(table("1-based here, 0-based there\nName|Start|Size\na|9|4").fails("the lowest start is 9"));
  EXPECT_EQ(table("Name|Offset (zero-based)|Length\na|1|2").spec()["origin"], 0);
  EXPECT_EQ(table("Name|Position (0-based)\na|[6:11]\nb|[11:19]\nc|[19:21]").places(),
            "a 6+5, b 11+8, c 19+2");
  EXPECT_TRUE(table("Name|Position (0-based)\na|[6:11]\nb|[20:25]").fails("line 2: the lowest start is 6"));
  EXPECT_TRUE(table("Name|Start (1-based)|Length\na|0|2").fails("line 2: a field starts at 0"));
}

TEST(Table, ARowMayListSeveralFields) {
  EXPECT_EQ(table("Name|Position\nyear / month|1-4 / 5-6\nS/N|7\nx, y|8, 9-10").places(),
            "year 1+4, month 5+2, s_n 7+1, x 8+1, y 9+2");
  EXPECT_EQ(table("Name|Size|Decimals\na / b|4 / 6|0 / 2\nc|1|").keys(1)["decimals"], 2);
  EXPECT_EQ(table("Name|Position\nCity / Town|1-9").places(), "city_town 1+9");
  EXPECT_TRUE(table("Name|Position\na|1\nb|2\nc / d / e|3-4 / 5-6").fails("line 4: \"Position\" must be"));
}

TEST(Table, DamagedCells) {
  EXPECT_EQ(table("Name  Size  Location\na     2     1 - 2\nb     2     3 \ufffd 4\n").places(),
            "a 1+2, b 3+2");
  EXPECT_EQ(typed(8, "8").keys()["type"], "text");
  EXPECT_TRUE(typed(8, "7").fails("line 2: cannot translate the type"));
  EXPECT_EQ(table("name,start,end,length\ngroup,1,0,0\na,1,2,2").places(), "a 1+2");
  EXPECT_EQ(table("name,start,end,length\na,1,10,10:2").keys()["decimals"], 2);
  EXPECT_TRUE(table("name,length\na,1\nb,10:2").fails("\"10:2\" may or may not"));
}

TEST(Table, NeighboursMayFixAMissingPosition) {
  EXPECT_EQ(table("Position,Name,Type\n1-2,a,N\n,b,A\n6,c,A").places(), "a 1+2, b 3+3, c 6+1");
  EXPECT_EQ(table("Position,Name,Codes\n,kind,1=Park\n2-3,a,").places(), "kind 1+1, a 2+2");
  EXPECT_EQ(table("name,start,length\na,1,2\nb,,3\nc,6,1").places(), "a 1+2, b 3+3, c 6+1");
  for (const char* rows : {"1-2,a,N\n,b,A\n,c,A\n6,d,A", "1-2,a,N\n,b,\n4,c,A", "\n,b,A\n3-4,c,A"})
    EXPECT_TRUE(table(concat("Position,Name,Type\n", rows)).fails("line 3: cannot find the position"))
        << rows;
  for (const char* rows : {"a,1,2\nb,,3\nc,9,1", "a,1,2\nb,NA,3"})
    EXPECT_TRUE(table(concat("name,start,length\n", rows)).fails("line 3: cannot find the position")) << rows;
}

TEST(Table, TheNextPageShowsWhetherARowWasAField) {
  const std::string page =
      "Position,Name,Codes\n1-2,Year of,01=Old\n,planting,or sowing\nPosition,Name,Codes\n";
  EXPECT_EQ(table(page + "3-4,Tree,").places(), "year_of 1+2, tree 3+2");
  EXPECT_EQ(table("Position,Name,Codes\n1-2,Year of,01=Old\n,planting,02=New").places(), "year_of 1+2");
  EXPECT_EQ(table(page + "3,Tree,").places(), "year_of 1+2, tree 3+1");
  EXPECT_TRUE(table(page + "4-5,Tree,").fails("line 3: cannot find the position"));
}

TEST(Table, HeadingsMayRunDownwards) {
  const Import import = table(R"(T  S   S P
Y  I   T O
P  Z   A S
E  E   R
       T       FIELD DESCRIPTION
*****
AN 002 00001   PARK
N  005 00003   TREE HEIGHT
)");
  EXPECT_EQ(import.places(), "park 1+2, tree_height 3+5");
  EXPECT_EQ(import.keys(1)["type"], "numeric");
}

TEST(Table, ADataDictionaryWithMarkedLines) {
  const Import import = table(R"(PARK RECORD
DATA       SIZE  BEGIN  RANGE
D PREC        1      1  (1:1)
D AREA        5      2  (0:99999)
U IS_OPEN = 1
D FILLER      2      7

TREE RECORD

D TREC        1      1  (2:2)
D GIRTH       4      2  (0:9999)
     In metres (2 implied
     decimal places)
V         30 .Value to value long
V         31 .Blank to value long

D AGE         3      6  (0:999)
)");
  EXPECT_EQ(tests_of(import), "park 1=1, tree 1=2");
  const Json types = import.spec()["records"];
  EXPECT_EQ(Import::places_of(types[0]), "prec 1+1, area 2+5, - 7+2");
  EXPECT_EQ(Import::places_of(types[1]), "trec 1+1, girth 2+4, age 6+3");
  EXPECT_EQ(types[1]["columns"][1]["decimals"], 2);
}

TEST(Table, ScalesInWords) {
  for (const char* cells : {"||Implied 2 decimals",
                            "||2 decimals",
                            "||Price (4+2 decimals)",
                            "||Divide by 100.",
                            "||In dollars and cents",
                            "Numeric(2)||Price (cents)",
                            "N||001250 = $12.50",
                            "N||$1,012.50 is written as 101250",
                            "N/6.2",
                            "N||Dollars & cents",
                            "N||2 dec. places",
                            "N||9999.99 sent as 999999",
                            "N||9999.99 (decimal implied)",
                            "N||4 posiciones para enteros y 2 para decimales",
                            "AN||Has 2 implied decimals",
                            "N||$12.50 is 1250",
                            "N||001250 = 12.5%",
                            "N||Two implied places",
                            "N||mit 2 Nachkommastellen",
                            "D||9(4)V99",
                            "||(.01) Rate",
                            "N||The last two digits are decimals",
                            "N||Rate\n||||2 implied decimals"})
    EXPECT_EQ(typed(6, cells).keys().value("decimals", 0), 2) << cells;
  for (const char* cells :
       {"N||Income divided by 100", "N||125 = 12.5", "N||001250 or 12.55", "N||Divide by 1024",
        "AN||Diagnosis code with 2 implied decimals", "N||Whole dollars. Do not report dollars and cents.",
        "N||Basis points; divide by 100 for percent", "||2500.01 is 250001"})
    EXPECT_FALSE(typed(6, cells).keys().contains("decimals")) << cells;
  EXPECT_EQ(typed(6, "N||Signed overpunch").keys()["storage"], "zoned");
  EXPECT_EQ(typed(6, "||Price (packed decimal)").keys()["storage"], "packed");
  EXPECT_FALSE(typed(6, "N||Boxes packed").keys().contains("storage"));
  EXPECT_TRUE(typed(6, "N||Rate\nOther files have 2 implied decimals.").fails("line 3: cannot translate"));
  EXPECT_EQ(table("Position,Name\n1-4,Rent as a share\n,of income\n,(one implied decimal)\n5,Flag")
                .keys()["decimals"],
            1);
  EXPECT_EQ(typed(6, "||Decimal point assumed").keys()["type"], "text");
  const std::string scaled = "Name,Size,Type\nPrice,6,N\nNumber of decimals,1,N";
  EXPECT_TRUE(table(scaled).fails("line 3: cannot translate the scale"));
  EXPECT_EQ(table(scaled, R"({"columns": [{"name": "number_of_decimals", "type": "int"}]})").keys(1)["type"],
            "int");
}

TEST(Table, LengthsAloneShiftNoField) {
  EXPECT_EQ(table("Name,Length\nOrder,6\nSize,6\nColour,2").places(), "order 1+6, size 7+6, colour 13+2");
  EXPECT_EQ(table("No,Name,Length\n1,id,1\n2,who,3\n2.1,a,2\n2.2,b,1\n3,c,1").places(),
            "id 1+1, a 2+2, b 4+1, c 5+1");
  EXPECT_EQ(table("Part,Name,Length\nHeader,a,1\nHeader,b,1\nBody,c,1\nBody,d,1").places(),
            "a 1+1, b 2+1, c 3+1, d 4+1");
  EXPECT_TRUE(table("Name,Length,Notes\na,7,Occurs 10 times\nb,1,").fails("line 2: cannot translate"));
}

TEST(Table, AnAlignedNameMayBeWrapped) {
  EXPECT_EQ(
      table("Position  Name    Type\n1-2       Unused  N\n          Credit\n3-4       Tax     N").places(),
      "unused_credit 1+2, tax 3+2");
  EXPECT_EQ(table("     Name     Length  Beg  End\n1.   Park\n                   2    1    2\n2.   Tree\n    "
                  "               5    3    7")
                .places(),
            "park 1+2, tree 3+5");
}

TEST(Table, ALengthMayCountDigits) {
  const Import import = table("Name,From,To,Size,Dec,Type\na,1,15,13,2,N\nb,16,21,11,7,P");
  EXPECT_EQ(import.places(), "a 1+15, b 16+6");
  EXPECT_EQ(import.keys(1), R"({"type": "numeric", "decimals": 7, "storage": "packed"})"_json);
  EXPECT_TRUE(table("Name,From,To,Size,Dec\na,1,16,13,2").fails("line 2: the positions"));
}

TEST(Table, TheLetterDNeedsASignOfADate) {
  const Import import = table("Name,Size,Type\nCost paid,8,D\nDate paid,8,D\nRate,12,D");
  EXPECT_EQ(import.keys(0)["type"], "text");
  EXPECT_EQ(import.keys(1)["type"], "date");
  EXPECT_EQ(import.keys(2)["type"], "numeric");
}

TEST(Table, NoPartOfATableIsLost) {
  EXPECT_TRUE(table("Name,Size,Name,Size\na,1,c,1\nb,1,d,1").fails("line 1: the headings stand twice"));
  EXPECT_TRUE(
      table("Name,Size\na,1\n\nTrailer\nName,Position\nKind,1\nCount,2").fails("the second of 2 layouts"));
  EXPECT_EQ(table("Name,Start,Size,Notes\na,1,2,Occurs 3 times\nb,7,1,").keys()["repeat"], 3);
  EXPECT_FALSE(table("Name,Start,Size,Notes\na,1,6,Occurs 3 times\nb,7,1,").keys().contains("repeat"));
}

TEST(Table, NoFieldIsTakenForFiller) {
  EXPECT_EQ(table("Name,Size,Description\nFill,2,0 = new\nFiller,1,Value = blank").places(),
            "fill 1+2, - 3+1");
  EXPECT_EQ(table("Name,Part,Size\nAddress,Street,9\n,City,5\nReserve,,4").places(),
            "address 1+9, city 10+5, reserve 15+4");
}

TEST(Table, AScaleMayStandFurtherBelow) {
  for (const char* source :
       {"Name,Start,Size,Notes\na,1,6,Weight\na,1,6,2 implied decimals",
        "Name  Size  Description\na     6     Amount.\n\n            Two decimals are implied.\n"})
    EXPECT_EQ(table(source).keys()["decimals"], 2) << source;
  const std::string noted = "Name,Size\nPrice,6\n\nNote: all amount fields have two implied decimals.";
  EXPECT_TRUE(table(noted).fails("line 4: cannot translate the 2 implied decimals"));
  for (const char* note :
       {"* Two implied\ndecimal places.", "Money is in dollars and cents with the point assumed."})
    EXPECT_TRUE(
        table(concat("Name,PIC\nRate,9V999\nWage,9(6)\n\n", note)).fails("line 5: cannot translate the 2"))
        << note;
  EXPECT_EQ(table("Name,PIC\nWage,9(4)V99\n\nV99 means 2 implied decimals.").places(), "wage 1+6");
  EXPECT_EQ(table("Name,Size,Type,Notes\na,6,N,2 decimals\nb,6,A,Same as above").keys(1)["type"], "text");
  EXPECT_EQ(table("Name,Size,Notes\na,6,2 decimals\nb,6,Same format as above").keys(1)["decimals"], 2);
  EXPECT_EQ(table(noted, R"({"columns": [{"name": "price", "decimals": 2}]})").keys()["decimals"], 2);
}

TEST(Table, ATotalMayCoverSeveralTypes) {
  EXPECT_EQ(tests_of(table("Name,Start,Size,Value\nPark record\nKind,1,1,P\nArea,2,4\nTree "
                           "record\nKind,1,1,T\nAge,2,3\nTotal,6,9")),
            "park 1=P, tree 1=T");
}

TEST(Table, ATitleMayStateAFieldsValue) {
  EXPECT_EQ(tests_of(table("LEVEL = 1\nAdults\nName,Size\nId,3\nLevel,1\nJob,2\n\n"
                           "LEVEL = 2\nChildren\nName,Size\nId,3\nLevel,1\nSchool,2")),
            "adults 4=1, children 4=2");
  EXPECT_EQ(tests_of(table("Name,Size,Value\nKind,1,H\nDay,8\n\nName,Size,Value\nKind,1,D\nTree,2")),
            "h 1=H, d 1=D");
}

TEST(Table, CommonFieldsBelongToEachRecordType) {
  const auto with_day_at = [](int start) {
    const std::string heading = "\n|Pos|Len|Field|\n|-|-|-|\n";
    return table(concat("# Common fields", heading, "|1|2|Record code|\n|5|2|Park|\n\n# Record 01 / 07",
                        heading, "|", start, "|2|Day|\n\n# Record 04", heading, "|3|2|Tree|\n|7|1|Age|\n"));
  };
  const Json types = with_day_at(7).spec()["records"];
  EXPECT_EQ(types[0]["when"][0]["value"], R"(["01", "07"])"_json);
  EXPECT_EQ(Import::places_of(types[0]), "record_code 1+2, park 5+2, day 7+2");
  EXPECT_EQ(Import::places_of(types[1]), "record_code 1+2, tree 3+2, park 5+2, age 7+1");
  EXPECT_TRUE(with_day_at(4).fails("this is the second of 3 layouts"));
}

TEST(Table, ASummaryIsNoRecordType) {
  const std::string heading = "\nName,Size,Type,Value\nMark,1,A,";
  const std::string types =
      concat("Park", heading, "P\nArea,5,N,\nTree", heading, "T\nAge,3,N,\nSummary", heading);
  EXPECT_EQ(tests_of(table(types + "\nArea,5,N,")), "park 1=P, tree 1=T");
  for (const char* rest : {"\nArea,6,N,", "\nArea,5,9(3)V99,", "\nCount,5,N,"})
    EXPECT_TRUE(table(types + rest).fails("the second of 3 layouts")) << rest;
}

TEST(Table, Limits) {
  EXPECT_TRUE(table(std::string(limits::kLayoutBytes + 1, ' ')).fails("larger than the limit"));
  EXPECT_TRUE(table(std::string(200'001, '\n')).fails("more lines than the limit"));
  EXPECT_TRUE(table("name,start,length\na,1,99999999").fails("54000 layout line 2"));
}

Import cds(const std::string& rows, std::string overrides = "{}") {
  const std::string rule = concat(std::string(40, '-'), "\n");
  return {
      "cds",
      concat("Byte-by-byte Description of file: a.dat\n", rule, " Bytes Format Units Label Explanations\n",
             rule, rows, rule, "Note (1):\n   1-  2 I2 is no field\n"),
      std::move(overrides)};
}

TEST(Cds, Fields) {
  const Import import =
      cds("  1-  4 F4.1 mag  S/N  *[0/9]?=-9.9 Signal\n                   to noise\n"
          "      5 A1   ---  DE-  Sign\n      6 A1   ---  ---  [:]\n"
          "  7-  9 I3   ---  b    ?=- Count\n 10- 13 2I2  ---  B    Two\n");
  EXPECT_EQ(import.places(), "s_n 1+4, de_sign 5+1, - 6+1, b 7+3, b_2 10+2");
  EXPECT_EQ(import.keys(), R"({"type": "numeric", "null_if": ["-9.9"], "align": "left",
                              "description": "Signal to noise [mag]"})"_json);
  EXPECT_EQ(import.keys(3)["null_if"], R"(["-", "--", "---"])"_json);
  EXPECT_EQ(import.keys(4)["repeat"], 2);
}

TEST(Cds, KeepsItsRulesAsATable) {
  const Import import = cds("  1-  4 F4.1 mag  V  ?=-9.9 Magnitude\n");
  EXPECT_EQ(table(import.source).spec(), import.spec());
}

TEST(Cds, Refusals) {
  EXPECT_TRUE(cds("  1-  4 I3 --- n Count\n").fails("line 5: the bytes of \"n\" disagree"));
  EXPECT_TRUE(cds("  1-  4 Q4 --- n Count\n").fails("line 5: expected bytes"));
  Import two = cds("  1 I1 --- a A\n");
  two.source += cds("  1 I1 --- b B\n").source;
  EXPECT_TRUE(two.fails("the second of 2 layouts"));
  two.overrides = R"({"table": 2})";
  EXPECT_EQ(two.places(), "b 1+1");
}

}  // namespace
}  // namespace fixedwidth::importing
