#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <set>

#include "decode/natural_type.h"
#include "import/importers.h"
#include "import/source.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kLongestPrefix = 64;

class Codebook {
 public:
  explicit Codebook(std::string_view source) {
    for (size_t at = source.find('\n'); at != std::string_view::npos; at = source.find('\n', at + 1))
      line_ends_.push_back(at);
    // Whatever the declaration says, the text is UTF-8 by now.
    const auto parsed =
        document_.load_buffer(source.data(), source.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!parsed) invalid(line_at(parsed.offset), "invalid XML: " + lower(parsed.description()));
    const std::string_view root = document_.document_element().name();
    prefix_ = root.substr(0, root.find(':') + 1);
    if (prefix_.size() > kLongestPrefix || root != prefix_ + "codeBook")
      invalid(line(document_.document_element()), "expected a DDI \"codeBook\", found " + quote(root));
  }

  Json spec() {
    const pugi::xml_node file = child(document_.document_element(), "fileDscr");
    if (const pugi::xml_node other = file.next_sibling(file.name()))
      untranslatable(line(other), "a codebook of several data files");
    const pugi::xml_node about = child(file, "fileTxt");
    const pugi::xml_node format = child(about, "format");
    if (const std::string text = lower(format.text().get());
        text.find("delimited") != std::string::npos || text.find("csv") != std::string::npos) {
      untranslatable(line(format), "the format " + quote(format.text().get()),
                     "Ask for the extract as fixed-width text.");
    }

    Json spec{{"origin", 1}, {"trim", "both"}};
    if (const auto charset = child(about, "fileType").attribute("charset"))
      spec["encoding"] = charset.value();
    const pugi::xml_node structure = child(about, "fileStrc");
    const std::string shape = lower(structure.attribute("type").as_string("rectangular"));
    if (shape == "hierarchical") {
      spec["records"] = record_types(structure);
    } else if (shape == "rectangular") {
      for (const pugi::xml_node variable : variables()) budget_.add(spec["columns"], column(variable));
    } else {
      untranslatable(line(structure), "the file structure " + quote(shape));
    }
    return spec;
  }

 private:
  size_t line_at(size_t offset) const {
    return std::lower_bound(line_ends_.begin(), line_ends_.end(), offset) - line_ends_.begin() + 1;
  }
  size_t line(pugi::xml_node node) const { return line_at(node.offset_debug()); }
  pugi::xml_node child(pugi::xml_node parent, const char* name) const {
    return parent.child((prefix_ + name).c_str());
  }

  std::vector<pugi::xml_node> children(pugi::xml_node parent, const char* name) const {
    const std::string qualified = prefix_ + name;
    const auto range = parent.children(qualified.c_str());
    return {range.begin(), range.end()};
  }

  std::vector<pugi::xml_node> variables() const {
    std::vector<pugi::xml_node> all;
    for (const pugi::xml_node section : children(document_.document_element(), "dataDscr")) {
      for (const pugi::xml_node variable : children(section, "var")) all.push_back(variable);
    }
    if (all.empty()) invalid(1, "the codebook describes no variables");
    return all;
  }

  static std::string name_of(pugi::xml_node variable) {
    return column_name(variable.attribute("name").as_string(variable.attribute("ID").value()));
  }

  int64_t number(pugi::xml_node node, const char* attribute, int64_t least) const {
    return whole_number(node.attribute(attribute).value(), line(node), quote(attribute), least);
  }

  void describe(pugi::xml_node node, Json& entry) const {
    const std::string_view label = strip(child(node, "labl").text().get());
    if (!label.empty()) entry["description"] = label;
  }

  Json position(pugi::xml_node variable) const {
    const pugi::xml_node location = child(variable, "location");
    if (!location) invalid(line(variable), "variable " + quote(name_of(variable)) + " has no \"location\"");
    if (location.attribute("RecSegNo").as_int(1) > 1)
      untranslatable(line(location), "a record of several lines (\"RecSegNo\")");
    const int64_t start = number(location, "StartPos", 1);
    const int64_t length = location.attribute("EndPos") ? number(location, "EndPos", start) - start + 1
                                                        : number(location, "width", 1);
    if (location.attribute("width") && number(location, "width", 1) != length) {
      invalid(line(location),
              R"("width" of )" + quote(name_of(variable)) + R"( disagrees with "StartPos" and "EndPos")");
    }
    return {{"start", start}, {"length", length}};
  }

  Json column(pugi::xml_node variable) const {
    Json column = position(variable);
    if (name_of(variable).empty()) invalid(line(variable), "variable has no \"name\"");
    column["name"] = name_of(variable);
    describe(variable, column);
    const std::string type = lower(child(variable, "varFormat").attribute("type").as_string("numeric"));
    if (type == "character") {
      column["type"] = "text";
    } else if (type == "numeric") {
      const int64_t decimals = variable.attribute("dcml") ? number(variable, "dcml", 0) : 0;
      if (decimals > 0) column["decimals"] = decimals;
      column["type"] = number_type(column["length"], decimals);
    } else {
      untranslatable(line(variable), "the variable type " + quote(type));
    }
    return column;
  }

  Json record_type(pugi::xml_node group, const std::map<std::string, pugi::xml_node>& by_name) const {
    const std::string tag = column_name(group.attribute("recidvar").value());
    if (!by_name.contains(tag))
      invalid(line(group), "\"recidvar\" " + quote(tag) + " is not among the variables");
    const char* const value = group.attribute("rectype").value();
    Json record{{"name", column_name(value)}, {"when", position(by_name.at(tag))}};
    record["when"]["value"] = value;
    describe(group, record);
    return record;
  }

  Json record_types(pugi::xml_node structure) {
    std::map<std::string, pugi::xml_node> by_name;
    for (const pugi::xml_node variable : variables()) by_name.emplace(name_of(variable), variable);
    Json records = Json::array();
    std::map<std::string, size_t> positions;
    for (const pugi::xml_node group : children(structure, "recGrp")) {
      positions.emplace(column_name(group.attribute("rectype").value()), records.size());
      budget_.add(records, record_type(group, by_name));
    }
    for (const pugi::xml_node variable : variables()) {
      const Json field = column(variable);
      const std::string listed = column_name(variable.attribute("rectype").value());
      const std::vector<std::string_view> words = split(listed, ' ');
      std::set<std::string> types(words.begin(), words.end());
      if (types.size() > 1) types.erase("");
      for (const std::string& type : types) {
        if (!positions.contains(type)) {
          invalid(line(variable),
                  "\"rectype\" " + quote(type) + " of " + quote(name_of(variable)) + " has no \"recGrp\"");
        }
        budget_.add(records[positions.at(type)]["columns"], field);
      }
    }
    return records;
  }

  std::vector<uint32_t> line_ends_;
  pugi::xml_document document_;
  std::string prefix_;  // of the XML namespace
  SpecBudget budget_;
};

}  // namespace

Json import_ddi(std::string_view source, Overrides&) { return Codebook(source).spec(); }

}  // namespace fixedwidth::importing
