#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unspool/analysis.hpp>
#include <unspool/query_file.hpp>

#include "reference/segments.hpp"
#include "reference/versions.hpp"
#include "steps/postings.hpp"
#include "steps/time_travel.hpp"

namespace unspool::app {
namespace {

enum class Mode : std::uint8_t { bm25, all, any };

TextQueries load_queries(Job& job) {
  const Arguments& arguments = job.arguments();
  const auto words = std::span(arguments.inputs()).subspan(1);
  if (words.empty() != arguments.has("queries")) throw UsageError("give either a QUERY or --queries FILE");
  if (words.empty())
    return job.timed(Phase::load, [&] { return read_queries(arguments.required("queries"), job.cpu()); });
  TextQueries queries;
  queries.add("1", fmt::to_string(fmt::join(words, " ")));
  return queries;
}

TextQueries analysed(const TextQueries& queries, const Analysis& analysis) {
  TextQueries terms{queries.ids};
  for (std::size_t word = 0; const std::size_t end : queries.ends) {
    std::string text;
    while (word < end) text.append(queries.words[word++]).append(" ");
    analysis.analyse(text, terms.words);
    terms.ends.push_back(terms.words.size());
  }
  return terms;
}

Bm25 chosen_bm25(const Arguments& arguments, Mode mode) {
  for (const auto* option : {"top", "k1", "bm25-b"}) {
    if (mode != Mode::bm25 && arguments.has(option)) throw UsageError(fmt::format("--{} needs --mode bm25", option));
  }
  Bm25 bm25;
  bm25.top = arguments.integer<std::size_t>("top", 1).value_or(bm25.top);
  bm25.k1 = arguments.real<float>("k1").value_or(bm25.k1);
  bm25.b = arguments.real<float>("bm25-b").value_or(bm25.b);
  if (bm25.k1 < 0 || bm25.k1 > Bm25::most_k1 || bm25.b < 0 || bm25.b > 1) {
    throw UsageError(fmt::format("--k1 takes a number from 0 to {}, and --bm25-b one from 0 to 1", Bm25::most_k1));
  }
  return bm25;
}

/// How an imported index's terms were made is not known, so a word may be missing only for want of stemming.
void name_unknown_words(Job& job, const Names& words, std::span<const std::uint32_t> terms) {
  constexpr std::size_t most_named = 20;
  std::set<std::string_view> unknown;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (terms[i] == unknown_term) unknown.insert(words[i]);
  }
  if (unknown.empty()) return;
  job.report().add("unknown_terms", unknown.size());
  const auto end = std::next(unknown.begin(), static_cast<std::ptrdiff_t>(std::min(unknown.size(), most_named)));
  fmt::print(
      stderr,
      "unspool: the index does not hold '{}'{}; words must be spelt as its terms are, with their case and stemming\n",
      fmt::join(unknown.begin(), end, "', '"), end == unknown.end() ? "" : " and others");
}

/// The postings in the queries' lists, from which the device is chosen.
std::size_t postings_of(const Index& index, std::span<const std::uint32_t> terms) {
  std::vector<std::uint32_t> uses(index.catalog.terms);
  for (const std::uint32_t term : terms) {
    if (term != unknown_term) ++uses[term];
  }
  std::size_t postings = 0;
  for (const Segment& segment : index.segments) {
    for (std::size_t i = 0; i < segment.terms.size(); ++i)
      postings += std::size_t{segment.counts[i]} * uses[segment.terms[i]];
  }
  return postings;
}

void verify(const Index& index, TimeSpan span, std::span<const Query> queries, Mode mode, Bm25 bm25,
            const Answers& answers) {
  auto lists = reference::decode_segments(index.segments, index.catalog.terms);
  std::vector<std::uint32_t> lengths = index.catalog.lengths;
  std::size_t documents = index.catalog.documents;
  if (!index.catalog.versions.empty()) {
    const auto valid = reference::valid_between(index.catalog, span.first, span.last);
    lists = reference::lists_among(lists.view(), valid);
    lengths = reference::lengths_among(index.catalog, valid);
    documents = valid.size();
  }
  bm25.lengths = lengths;
  const reference::QueryScan scan(lists.view(), documents, bm25);
  for (std::size_t i = 0; i < queries.size(); ++i) {
    const auto part = [&](auto all) {
      return all.subspan(answers.offsets[i], answers.offsets[i + 1] - answers.offsets[i]);
    };
    require(mode == Mode::bm25
                ? scan.is_best(queries[i], part(answers.documents), part(answers.scores))
                : std::ranges::equal(part(answers.documents),
                                     scan.matches(queries[i], mode == Mode::all ? queries[i].size() : 1)),
            fmt::format("query {}", i + 1));
  }
}

bool wants_trec_run(Job& job) {
  if (job.arguments().has("format")) return job.arguments().choice<bool>("format", {{"table", false}, {"trec", true}});
  return job.output() != nullptr && (job.output()->extension() == ".run" || job.output()->extension() == ".trec");
}

void run(Job& job) {
  const Arguments& arguments = job.arguments();
  const auto mode = arguments.choice<Mode>("mode", {{"bm25", Mode::bm25}, {"and", Mode::all}, {"or", Mode::any}});
  Bm25 bm25 = chosen_bm25(arguments, mode);
  if (job.output() == nullptr && !arguments.has("json")) job.open_output("output", "-");
  const auto write = wants_trec_run(job) ? write_trec_run : write_answers;
  const std::optional<TimeSpan> span = chosen_span(arguments);
  if (arguments.has("between") && wants_trec_run(job))
    throw UsageError("a TREC run cannot tell versions apart, so --between needs a table");
  TextQueries text = load_queries(job);
  const Index index = load_index(job);
  const std::optional<Analysis> analysis = Analysis::of(index.catalog);
  if (analysis) text = job.timed(Phase::load, [&] { return analysed(text, *analysis); });
  const auto terms = job.timed(Phase::load, [&] { return index.catalog.find_terms(text.words); });
  const std::vector<Query> queries = text.with_terms(terms);
  if (!analysis) name_unknown_words(job, text.words, terms);
  const std::optional<DocumentSet> versions = chosen_versions(job, index.catalog, span);

  job.choose_device(postings_of(index, terms), "posting", index.postings());
  const Postings postings = upload_index(job, index);
  if (mode == Mode::bm25) bm25.lengths = job.upload(std::span(index.catalog.lengths));
  const Matches matches = job.compute("search", [&](const auto& exec) {
    const auto search = [&](const auto&... among) {
      if (mode == Mode::bm25) return search_bm25(exec, postings, among..., queries, bm25);
      return mode == Mode::all ? search_and(exec, postings, among..., queries)
                               : search_or(exec, postings, among..., queries);
    };
    return versions ? search(*versions) : search();
  });
  Answers answers{job.download(matches.offsets), job.download(matches.documents), job.download(matches.scores),
                  mode == Mode::bm25};
  if (versions) answers.details.push_back(time_column(job.cpu(), index.catalog, answers.documents));
  job.report().add("queries", queries.size());
  job.report().add("matches", answers.documents.size());
  job.report().add("queries_per_second", static_cast<double>(queries.size()) / job.report().seconds(Phase::compute));
  job.verify([&] { verify(index, span.value_or(TimeSpan{}), queries, mode, bm25, answers); });
  job.write("output", [&](OutputFile& file) { write(file, answers, text.ids, index.catalog, job.cpu()); });
}

}  // namespace

Command search_command() {
  const std::vector<Option> options{
      {"o,output", "FILE",
       "Write the answers; to x.run or x.trec, as a TREC run (default: standard output, unless --json)",
       Option::Role::table},
      {"format", "NAME", "The answers are a table or trec (default: by extension)"},
      {"queries", "FILE", "A query a line, optionally after an id and a tab; or TREC topics", Option::Role::input},
      {"mode", "NAME", "bm25 (default), and or or"},
      {"k,top", "N", "BM25: how many documents a query (default: 10)"},
      {"k1", "X", "BM25: how slowly a term's frequency saturates (default: 0.9)"},
      {"bm25-b", "X", "BM25: how much a document's length counts (default: 0.4)"},
  };
  return {"search", "INDEX QUERY...", "Answer AND, OR and BM25 queries", options + time_options(), run, 10};
}

}  // namespace unspool::app
