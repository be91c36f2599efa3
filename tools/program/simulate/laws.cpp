#include "tailwatch/fit/laws.hpp"

#include <fmt/format.h>

#include "simulate/scenario.hpp"
#include "table/limits.hpp"
#include "table/number.hpp"
#include "tailwatch/wire/error.hpp"

namespace tailwatch::simulate {
namespace {

class Law final : public Scenario {
 public:
  using Draw = std::function<void(fit::Random&, std::span<double>)>;

  Law(std::uint64_t dimension, Draw draw) : Scenario({}), draw_(std::move(draw)) {
    for (std::uint64_t i = 1; i <= dimension; ++i) traits_.channels.push_back({fmt::format("x{}", i)});
  }
  void next(fit::Random& random, double, std::span<const double>, Sample& sample) override {
    draw_(random, sample.values);
  }

 private:
  Draw draw_;
};

std::vector<fit::AsymmetricLogistic::Group> parse_groups(const LawOptions& options) {
  std::vector<fit::AsymmetricLogistic::Group> groups;
  for (const std::string& text : options.groups) {
    groups.push_back({{}, options.delta});
    for (std::size_t from = 0, to = 0; to != text.npos; from = to + 1) {
      to = text.find('+', from);
      const double number = table::parse_number(text.substr(from, to - from)).value_or(0);
      if (!(number >= 1 && number <= static_cast<double>(options.dimension)) ||
          number != std::floor(number)) {
        throw cli::UsageError(
            fmt::format("--groups: '{}' is not like 1+2, with channels from 1 to {} (--dimension)", text,
                        options.dimension));
      }
      groups.back().channels.push_back(static_cast<std::size_t>(number) - 1);
    }
  }
  for (std::size_t i = 0; options.groups.empty() && i + 1 < options.dimension; i += 2) {
    groups.push_back({{i, i + 1}, options.delta});
  }
  return groups;
}

}  // namespace

std::unique_ptr<Scenario> law(const std::string& name, const LawOptions& options) try {
  if (options.dimension < 1 || options.dimension >= table::max_columns) {
    throw cli::UsageError(fmt::format("--dimension must be from 1 to {}", table::max_columns - 1));
  }
  Law::Draw draw;
  if (name == "logistic") draw = fit::Logistic(options.delta);
  if (name == "asymmetric-logistic") draw = fit::AsymmetricLogistic(options.dimension, parse_groups(options));
  if (name == "pareto-dirichlet") draw = fit::ParetoDirichlet(options.concentration);
  return draw ? std::make_unique<Law>(options.dimension, draw) : nullptr;
} catch (const DataError& error) {
  throw cli::UsageError(error.what());
}

}  // namespace tailwatch::simulate
