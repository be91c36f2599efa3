#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

/// What a model holds and what it costs on a device.
nlohmann::ordered_json describe_model(const wire::ModelFile& model);
/// What a state holds. Throws DataError, calling it `name`, if its content is invalid.
nlohmann::ordered_json describe_state(const wire::StateFile& state, const std::string& name);

/// The few lines of a model's description that everyone needs.
std::string model_summary(const nlohmann::ordered_json& model);

/// Either description as indented lines for a person.
std::string description_text(const nlohmann::ordered_json& description);

}  // namespace tailwatch::detector
