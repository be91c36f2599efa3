#include "tailwatch/status.hpp"

namespace tailwatch {

const char* describe(Status status) {
  switch (status) {
    case Status::ok:
      return "is whole";
    case Status::older_state:
      return "lost its newest state, so the one before is in use";
    case Status::no_state:
      return "holds no saved state";
    case Status::not_tailwatch:
      return "was not written by tailwatch";
    case Status::wrong_kind:
      return "is another kind of tailwatch file";
    case Status::cut_short:
      return "is cut short";
    case Status::damaged:
      return "is damaged: its checksum does not match";
    case Status::newer_version:
      return "was written by a newer version of tailwatch";
    case Status::invalid:
      return "holds values that no version of tailwatch writes";
    case Status::misaligned:
      return "does not start on a multiple of four bytes";
    case Status::mismatch:
      return "was made for other channels or another model";
    case Status::too_small:
      return "needs more memory than was given";
    case Status::storage_failed:
      return "could not be read or written";
    case Status::stage_not_enabled:
      return "has a stage that this firmware was built without";
  }
  return "is in an unknown condition";
}

}  // namespace tailwatch
