#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/console.hpp"
#include "commands/commands.hpp"
#include "commands/fit_stage.hpp"
#include "commands/labels.hpp"
#include "commands/method_options.hpp"
#include "commands/output_file.hpp"
#include "session/settings.hpp"
#include "table/load.hpp"
#include "tailwatch/detector/clock.hpp"
#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/model_text.hpp"
#include "tailwatch/detector/zone.hpp"
#include "tailwatch/fit/normal.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::commands {
namespace {

struct FitOptions {
  std::string input;
  std::string output;
  std::string features;
  std::string healthy;
  std::string ram;
  bool minimal = false;
  bool json = false;
  Training training;
  std::vector<fit::RowTime> times;  ///< Of the training rows, if they have any.
  std::shared_ptr<const detector::Waveforms> waveforms;
  std::map<std::string, detector::MeanSpectra> spectra;  ///< By label.
  session::SettingsOptions settings;
  table::Options table;
  std::vector<FitStage> stages;
};

/// Fills `options.training`. Returns the sample period that the rows' times give; 0 if they are no clock.
double read_training(FitOptions& options) {
  Training& training = options.training;
  for (const std::string& column : {training.label, training.target}) {
    if (!column.empty()) options.table.extras.push_back(column);
  }
  options.table.waveform.training = options.table.waveform.spectra = true;
  options.table.waveform.labelled = !training.label.empty();
  table::Table table = table::load(options.input, options.table, training.progress);
  options.waveforms = std::move(table.waveforms);
  options.spectra = std::move(table.spectra);
  training.rows = std::move(table.rows);
  training.origins = std::move(table.origins);
  training.channels = std::move(table.channels);
  if (!training.label.empty()) training.labels = std::move(table.extras.front());
  if (!training.target.empty()) training.targets = std::move(table.extra_numbers.back());

  detector::Clock clock;
  detector::Zone zone = detector::Zone::local();
  std::size_t steps_back = 0;
  for (const Time& time : table.times) {
    steps_back += time && time.nanoseconds < clock.last().nanoseconds ? 1U : 0U;
    const bool after_gap = clock.advance(time);
    options.times.push_back({zone.wall_seconds(time), after_gap});
  }
  // Shuffled rows keep their times, but are no series.
  return steps_back > table.times.size() / 8 ? 0 : clock.period();
}

/// Bytes, from text such as "8KB", "2.5 KiB" or "4096".
std::size_t parse_size(const std::string& text) {
  double count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const std::string unit = boost::to_lower_copy(boost::trim_copy(std::string(end)));
  const double factor = unit.empty() || unit == "b"                    ? 1
                        : unit == "k" || unit == "kb" || unit == "kib" ? 1024
                        : unit == "m" || unit == "mb" || unit == "mib" ? 1024 * 1024
                                                                       : 0;
  if (error != std::errc{} || !(count * factor >= 1 && count * factor < 1e12))
    throw cli::UsageError(fmt::format("--ram: '{}' is not a size such as 8KB", text));
  return static_cast<std::size_t>(count * factor);
}

nlohmann::ordered_json describe_alarm_options(const session::SettingsOptions& options) {
  nlohmann::ordered_json kept;
  if (options.on_delay != 0) kept["on_delay"] = options.on_delay;
  if (options.off_delay != 0) kept["off_delay"] = options.off_delay;
  if (!options.accept_after.empty()) kept["accept_after"] = options.accept_after;
  if (options.latch) kept["latch"] = true;
  return kept;
}

void fit_healthy(const FitOptions& options, const std::optional<HealthyRows>& healthy,
                 wire::ModelFile& model) {
  const Training& training = options.training;
  fit::NormalOptions normal{.minimal = options.minimal,
                            .ram = options.ram.empty() ? 0 : parse_size(options.ram),
                            .timed = model.sample_period > 0,
                            .alarm = session::to_settings(options.settings),
                            .anchoring = options.settings.anchorings.of(training.channels),
                            .measured = options.waveforms ? options.waveforms->plan().measured() : 0,
                            .seed = training.seed,
                            .progress = training.progress};
  if (!options.features.empty()) {
    normal.features = options.features == "levels" ? FeatureSet::levels
                      : options.features == "rows" ? FeatureSet::rows
                                                   : FeatureSet::series;
  }
  if (normal.timed && !healthy) normal.times = options.times;
  for (std::size_t i = 0; normal.timed && healthy && !options.times.empty() && i < healthy->places.size();
       ++i) {
    fit::RowTime& time =
        normal.times.emplace_back(options.times[static_cast<std::size_t>(healthy->places[i])]);
    time.after_gap |= i != 0 && healthy->places[i] != healthy->places[i - 1] + 1;
  }
  const fit::Rows chosen = healthy ? training.rows(healthy->places, Eigen::all) : fit::Rows();
  const fit::Rows& learnt = healthy ? chosen : training.rows;
  const fit::NormalSummary summary = fit::fit_normal(learnt, training.origins, normal, model);
  const auto row_number = [&](Eigen::Index i) {
    return 1 + (healthy ? healthy->places[static_cast<std::size_t>(i)] : i);
  };

  nlohmann::ordered_json fact{{"rows_learnt", summary.rows_used}};
  if (healthy) fact["learnt_from"] = healthy->description;
  for (const fit::Stretch& fault : summary.set_aside) {
    fact["set_aside_as_faults"].push_back(
        fmt::format("rows {} to {}", row_number(fault.first), row_number(fault.end - 1)));
  }
  for (std::size_t c = 0; c < training.channels.size(); ++c) {
    if (learnt.col(static_cast<Eigen::Index>(c)).array().isFinite().any()) continue;
    fact["not_watched_for_lack_of_values"].push_back(training.channels[c]);
  }
  for (const fit::ErrorCode& code : summary.error_codes) {
    fact["error_codes"].push_back(
        fmt::format("{:.7g} in {} ({} row{})", double{training.origins[code.channel]} + code.value,
                    training.channels[code.channel], code.rows, code.rows == 1 ? "" : "s"));
  }
  for (const std::size_t c : summary.wandering) fact["wandering"].push_back(training.channels[c]);
  for (std::size_t c = 0; c < summary.forms.size(); ++c) {
    const Form::Kind kind = summary.forms[c].kind();
    if (kind != Form::Kind::gauge)
      fact[kind == Form::Kind::counter ? "counters" : "angles"].push_back(training.channels[c]);
  }
  if (!summary.left_out.empty()) fact["left_out_to_fit_ram"] = summary.left_out;
  if (summary.cells != 0) {
    fact["mv_set"] =
        fmt::format("{} of {} cells, from {} extremes", summary.grid ? "a grid" : "a learnt partition",
                    summary.cells, summary.extremes);
  }
  if (summary.modes != 0) fact["modes"] = summary.modes;
  model.facts.insert(model.facts.begin(), {"healthy_behaviour", detector::json_line(fact)});
  if (has(model.shape.features, FeatureId::routine) && !normal.times.empty() && normal.times.back().local)
    model.facts.push_back(detector::Zone::local().fact());
  if (const auto kept = describe_alarm_options(options.settings); !kept.empty())
    model.facts.push_back({"alarm_options", detector::json_line(kept)});
}

/// Gives the model the front end that its rows came from, and the spectra of those that are healthy.
void add_waveforms(const FitOptions& options, const std::optional<HealthyRows>& healthy,
                   wire::ModelFile& model) {
  const waveform::Plan& plan = options.waveforms->plan();
  const Eigen::Index windows = healthy ? std::ssize(healthy->places) : options.training.rows.rows();
  if (windows < fit::fewest_training_rows) {
    const double samples = plan.header().window + plan.header().hop * (fit::fewest_training_rows - 1.0);
    throw DataError(
        fmt::format("the recording is too short: it gives {} healthy windows of {} samples, and a model "
                    "needs {}. Record at least {}, and minutes if you can",
                    windows, plan.header().window, fit::fewest_training_rows,
                    describe_duration(1.05 * samples / plan.header().rate)));
  }
  model[Part::waveform] = options.waveforms->table();

  std::set<std::string> labels{""};
  for (const Eigen::Index row : healthy ? healthy->places : fit::Places())
    labels.insert(options.training.labels[static_cast<std::size_t>(row)]);
  detector::MeanSpectra mean;
  for (const auto& [label, spectra] : options.spectra) {
    if (!healthy || labels.contains(label)) mean.add(spectra);
  }
  model.spectra = mean.levels(plan);
}

void run_fit(FitOptions& options) {
  const Settings settings = session::to_settings(options.settings);
  const OutputFile file(options.output, OutputFile::Kind::model, {options.input});
  require_applies(!options.healthy.empty(), !options.training.label.empty(), "--healthy", "--label");

  cli::ProgressLine progress;
  Training& training = options.training;
  training.progress = std::ref(progress);
  const double period = read_training(options);
  const auto healthy = settle_healthy_rows(training.labels, options.healthy);
  if (healthy) training.healthy = healthy->label;

  wire::ModelFile model;
  model.channels = training.channels;
  model.rows = static_cast<std::uint64_t>(training.rows.rows());
  model.sample_period = settings.sample_period > 0 ? settings.sample_period : static_cast<float>(period);
  model.false_alarm_rate = settings.false_alarm_rate;
  session::require_period(settings, model.sample_period > 0);
  options.settings.anchorings.require_among(training.channels);
  if (settings.false_alarm_every > 0)
    model.false_alarm_rate = std::min(model.sample_period / settings.false_alarm_every, 0.5F);
  fit::TableWriter origins;
  origins.array(training.origins);
  model[Part::origins] = origins.finish();
  if (options.waveforms) add_waveforms(options, healthy, model);

  for (const FitStage& stage : options.stages) stage.run(training, model);
  if (model[Part::encoder].empty() || training.channels.size() <= max_channels)
    fit_healthy(options, healthy, model);

  const wire::Bytes bytes = wire::encode(model);
  const auto description = detector::describe_model(wire::decode_model(bytes, options.output));
  file.write(bytes);
  cli::tell(fmt::format("Wrote {} ({} bytes); 'tailwatch inspect' shows all that it holds.", options.output,
                        fmt::group_digits(bytes.size())));
  cli::Output output;
  output.write(options.json                 ? detector::json_line(description) + "\n"
               : cli::Output::is_terminal() ? detector::model_summary(description)
                                            : detector::description_text(description));
  output.flush();
}

}  // namespace

cli::Command fit() {
  const auto options = std::make_shared<FitOptions>();
  std::vector<std::string> methods;
  for (auto* make : {classifier_stage, encoder_stage, regression_stage, scorer_stage, diagnostics_stage}) {
    const FitStage& stage = options->stages.emplace_back(make());
    methods.insert(methods.end(), stage.methods.begin(), stage.methods.end());
  }
  Training& training = options->training;
  cli::Command command{
      "fit",
      "Learn a model from a recording of healthy behaviour",
      "  tailwatch fit healthy.csv -o pump.twm --false-alarm-every 30d\n"
      "  tailwatch fit faults.csv -o faults.twm --label fault\n"
      "  tailwatch fit river.csv -o level.twm --target downstream",
      {{"INPUT", &options->input, "FILE", "A table of samples, or - for standard input", true},
       {"-o,--output", &options->output, "FILE", "The model to write (.twm)", true},
       {"--label", &training.label, "COL", "Also learn to name the class of an extreme, from this column"},
       {"--healthy", &options->healthy, "CLASS",
        "With --label: the class that means no fault (default: one such as ok, or else the rows with no "
        "label)"},
       {"--target", &training.target, "COL", "Also learn to predict this column during extremes"},
       {"--method", &training.method, "NAME",
        "A learner for --label or --target, or a published anomaly score", false, methods},
       {"-k,--k", &training.k, "N",
        "How many of the largest rows those methods learn from (default: from the data)"},
       {"--features",
        &options->features,
        "SET",
        "What the monitor ranks (default: series if the rows are one, else rows)",
        false,
        {"levels", "rows", "series"}},
       {"--minimal", &options->minimal, "", "The smallest monitor: levels only, and small sketches"},
       {"--ram", &options->ram, "SIZE",
        "The best monitor that takes no more RAM than this on a device, such as 8KB"},
       {"--seed", &training.seed, "N", "Seeds every random choice (default: 1)"},
       {"--json", &options->json, "", "Describe the model as JSON"}},
      [options] { run_fit(*options); }};
  cli::append(command.options, session::alarm_options(options->settings));
  for (const FitStage& stage : options->stages) cli::append(command.options, stage.options);
  cli::append(command.options, table::command_options(options->table));
  return command;
}

}  // namespace tailwatch::commands
