#pragma once

namespace tailwatch::cli {

/// How every command starts out: Ctrl-C, SIGTERM and SIGHUP end it with a message, and a closed pipe or a
/// file past its size limit is an error of the write.
void end_on_signals();

/// From now on those three interrupt a wait and ask the program to stop, so that it can save its work; a
/// second one ends it.
void stop_on_signals();

bool stop_requested();

}  // namespace tailwatch::cli
