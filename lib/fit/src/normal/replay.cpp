#include "replay.hpp"

#include <algorithm>

#include "tailwatch/wire/error.hpp"

namespace tailwatch::fit {

Replay::Replay(const Rows& rows, const RowFlags& faulty, const Shape& shape, const LocationScales& channels,
               const Eigen::MatrixXf& weights, Table modes)
    : HostMemory{wire::Bytes(memory_needed(shape))},
      Trainer(memory),
      rows_(rows),
      faulty_(faulty),
      channels_(channels) {
  if (start(shape, static_cast<std::uint32_t>(rows.rows()), modes) != Status::ok)
    throw DataError("no monitor can have this shape");
  for (Eigen::Index from = 0; from < weights.rows(); ++from) {
    for (Eigen::Index to = 0; to < weights.cols(); ++to)
      set_weight(static_cast<std::size_t>(from), static_cast<std::size_t>(to), weights(from, to));
  }
}

Replay Replay::of_levels(const Rows& rows, const RowFlags& faulty, const Shape& shape,
                         const LocationScales& channels) {
  Shape smaller = Shape::minimal(shape.channels);
  if (shape.is_unordered()) smaller.features = with(smaller.features, FeatureId::mode_distance);
  return {rows, faulty, smaller, channels};
}

void Replay::learn_except(Eigen::Index first, Eigen::Index end) {
  // A prime stride does not beat with the cycles of clocks and machines.
  const Eigen::Index rows = rows_.rows();
  const std::uint32_t stride = rows < 8192 ? 1 : rows < 65536 ? 11 : 37;
  const auto sampled = [stride](Eigen::Index row) { return row % stride == 0; };
  Eigen::Index learnt = 0;
  Eigen::Index next_refresh = 64;
  run(
      rows,
      [&](Eigen::Index row) {
        if ((row >= first && row < end) || faulty_[static_cast<std::size_t>(row)]) return;
        learn_margins(sampled(row) ? stride : 0);
        if (++learnt < next_refresh) return;
        next_refresh += std::min<Eigen::Index>(learnt / 2, 2048);
        refresh_margins();
      },
      sampled);
  // Twice, since a tail's fit rests on the gates of its channel's other tails.
  refresh_margins();
  refresh_margins();
}

Rows Replay::all_levels() {
  Rows all(rows_.rows(), rows_.cols());
  run(rows_.rows(), [&](Eigen::Index row) {
    for (Eigen::Index c = 0; c < all.cols(); ++c)
      all(row, c) = is_missing(rows_(row, c)) ? 0 : levels()[static_cast<std::size_t>(c)];
  });
  return all;
}

wire::Bytes Replay::make_start() {
  wire::Bytes start(memory.size());
  start.resize(Trainer::make_start(start).size());
  return start;
}

}  // namespace tailwatch::fit
