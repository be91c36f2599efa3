#include "tailwatch/monitor.hpp"

namespace tailwatch {
namespace {

#define TAILWATCH_FEATURE_CODE(name, ...) &tailwatch_##name##_feature,
constexpr std::array every_feature{TAILWATCH_FEATURES(TAILWATCH_FEATURE_CODE)
                                       TAILWATCH_OPTIONAL_STAGES(TAILWATCH_FEATURE_CODE)};
#undef TAILWATCH_FEATURE_CODE
constexpr std::array level_alone{&tailwatch_level_feature};

}  // namespace

constinit const Resolver Resolver::everything{every_feature, &tailwatch::score_angle};
constinit const Resolver Resolver::levels{level_alone};

}  // namespace tailwatch
