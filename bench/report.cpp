// Reads the lines of several runs of the benchmarks, and prints one table of their medians.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

namespace {

/// What table.cpp prints, with one entry per run in each vector.
struct Row {
  std::string title;
  std::string peer;
  std::string unit;
  std::string mean;
  double at_most = 0;
  double mean_at_most = 0;
  std::vector<double> ours;
  std::vector<double> peers;
  std::vector<double> ratios;
};

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string number(double value) {
  char text[32];
  const int decimals = value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 4;
  std::snprintf(text, sizeof text, "%.*f", decimals, value);
  return text;
}

std::string verdict(double value, double at_most) {
  return at_most == 0 ? "" : number(at_most) + (value <= at_most ? " met" : " MISSED");
}

void print(const std::string& title, const std::string& ours, const std::string& peer,
           const std::string& peers, const std::string& ratio, const std::string& range,
           const std::string& target) {
  std::printf("| %-70s | %9s | %-19s | %9s | %6s | %16s | %-13s |\n", title.c_str(), ours.c_str(),
              peer.c_str(), peers.c_str(), ratio.c_str(), range.c_str(), target.c_str());
}

void print(const Row& row) {
  const std::string ours = number(median(row.ours)) + " " + row.unit;
  if (row.ratios.empty()) {
    const bool alone = row.peer.empty();
    return print(row.title, ours, row.peer, alone ? "" : "skipped", "", "",
                 alone ? verdict(median(row.ours), row.at_most) : "");
  }
  const auto [least, most] = std::minmax_element(row.ratios.begin(), row.ratios.end());
  const double ratio = median(row.ratios);
  print(row.title, ours, row.peer, number(median(row.peers)) + " " + row.unit, number(ratio),
        row.ratios.size() > 1 ? number(*least) + " to " + number(*most) : "",
        verdict(ratio, row.at_most));
}

void print_mean(const std::vector<Row>& rows, const Row& member) {
  double logarithms = 0;
  int count = 0;
  for (const Row& row : rows) {
    if (row.mean != member.mean || row.ratios.empty()) continue;
    logarithms += std::log(median(row.ratios));
    ++count;
  }
  if (count == 0) return;
  const double mean = std::exp(logarithms / count);
  print(member.mean + " of " + std::to_string(count), "", member.peer, "", number(mean), "",
        verdict(mean, member.mean_at_most));
}

void add(std::vector<Row>& rows, const std::string& line) {
  std::istringstream fields(line);
  Row read;
  for (std::string* text : {&read.title, &read.peer, &read.unit, &read.mean}) {
    std::getline(fields, *text, '\t');
  }
  double ours = 0;
  double peers = 0;
  fields >> read.at_most >> read.mean_at_most >> ours >> peers;
  auto row = std::find_if(rows.begin(), rows.end(), [&read](const Row& known) {
    return known.title == read.title && known.peer == read.peer;
  });
  if (row == rows.end()) row = rows.insert(row, read);
  row->ours.push_back(ours);
  if (peers == 0) return;
  row->peers.push_back(peers);
  row->ratios.push_back(ours / peers);
}

/// Takes out the rows of the header-only programs, and makes each the peer of its compiled twin.
void compare_modes(std::vector<Row>& rows) {
  const std::string mark = "header-only: ";
  std::vector<Row> compared;
  for (const Row& inlined : rows) {
    for (const Row& row : rows) {
      if (inlined.title != mark + row.title || inlined.peer != "EnTT" || row.peer != "EnTT")
        continue;
      Row& both = compared.emplace_back(row);
      both.title.insert(0, "Compiled: ");
      both.peer = "header-only";
      both.peers = inlined.ours;
      both.ratios = {median(both.ours) / median(both.peers)};
      both.at_most = both.mean_at_most = 1.05;
      if (!both.mean.empty()) both.mean.insert(0, "Compiled: ");
    }
  }
  std::erase_if(rows, [&mark](const Row& row) { return row.title.starts_with(mark); });
  rows.insert(rows.end(), compared.begin(), compared.end());
}

}  // namespace

int main() {
  std::vector<Row> rows;
  for (std::string line; std::getline(std::cin, line);) add(rows, line);
  compare_modes(rows);
  print("Work", "eventsys", "Peer", "Peer's", "Ratio", "Over the runs", "At most");
  std::printf("|---|--:|---|--:|--:|--:|---|\n");
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    print(*row);
    const auto shares_mean = [&row](const Row& later) { return later.mean == row->mean; };
    if (!row->mean.empty() && std::none_of(row + 1, rows.end(), shares_mean)) {
      print_mean(rows, *row);
    }
  }
}
