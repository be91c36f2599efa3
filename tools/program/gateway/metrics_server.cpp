#include "gateway/metrics_server.hpp"

#include <fmt/format.h>
#include <microhttpd.h>
#include <netdb.h>

#include <cerrno>
#include <cstring>
#include <memory>
#include <stdexcept>

namespace tailwatch::gateway {
namespace {

constexpr unsigned most_scrapers = 32;
constexpr unsigned idle_scraper_seconds = 10;

MHD_Result answer_scrape(void* page, MHD_Connection* connection, const char* url, const char* method,
                         const char*, const char*, std::size_t*, void**) noexcept {
  const bool reads = std::string_view(method) == "GET" || std::string_view(method) == "HEAD";
  const bool found = reads && std::string_view(url) == "/metrics";
  std::string body = found ? (*static_cast<std::function<std::string()>*>(page))() : "Try GET /metrics\n";
  MHD_Response* response = MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY);
  if (response == nullptr) return MHD_NO;
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8");
  const MHD_Result result =
      MHD_queue_response(connection, found ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND, response);
  MHD_destroy_response(response);
  return result;
}

}  // namespace

MetricsServer::MetricsServer(mqtt::Address address, int ports, std::function<std::string()> page)
    : address_(std::move(address)), page_(std::move(page)) {
  const auto failure = [&](const char* cause) {
    return std::runtime_error(
        fmt::format("cannot serve metrics on {}: {}; choose another address with --metrics, or 'off'",
                    address_.text(), cause));
  };
  for (;; ++address_.port) {
    addrinfo* found = nullptr;
    const int error =
        getaddrinfo(address_.host.c_str(), std::to_string(address_.port).c_str(), nullptr, &found);
    if (error != 0) throw failure(gai_strerror(error));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    const unsigned flags = MHD_USE_EPOLL | (found->ai_family == AF_INET6 ? MHD_USE_IPv6 : MHD_NO_FLAG);
    daemon_ =
        MHD_start_daemon(flags, address_.port, nullptr, nullptr, answer_scrape, &page_, MHD_OPTION_SOCK_ADDR,
                         found->ai_addr, MHD_OPTION_CONNECTION_LIMIT, most_scrapers,
                         MHD_OPTION_CONNECTION_TIMEOUT, idle_scraper_seconds, MHD_OPTION_END);
    if (daemon_ != nullptr) return;
    if (--ports == 0) throw failure(std::strerror(errno));
  }
}

MetricsServer::~MetricsServer() { MHD_stop_daemon(daemon_); }

int MetricsServer::descriptor() const {
  return MHD_get_daemon_info(daemon_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

void MetricsServer::serve() {
  // Sockets are edge-triggered, so work that one pass leaves would not wake the caller.
  MHD_UNSIGNED_LONG_LONG wait = 0;
  for (int pass = 0; pass < 8 && wait == 0; ++pass) {
    if (MHD_run(daemon_) != MHD_YES || MHD_get_timeout(daemon_, &wait) != MHD_YES) return;
  }
}

}  // namespace tailwatch::gateway
