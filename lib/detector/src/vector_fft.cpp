#include "tailwatch/detector/vector_fft.hpp"

#ifdef __x86_64__

#include <hwy/base.h>

#include <array>
#include <complex>
#include <cstring>
#include <numbers>
#include <type_traits>
#include <utility>
#include <vector>

namespace tailwatch::detector {
namespace {

constexpr std::size_t lanes = 8;
using Vector [[gnu::vector_size(lanes * sizeof(float))]] = float;

template <class T>
concept Number = std::is_arithmetic_v<T>;

/// Stands where KissFFT has a float. Its twiddles are the same in every lane, and are worked out in the
/// first.
struct alignas(sizeof(Vector)) Lanes {
  Lanes() = default;
  Lanes(const Vector& each) : v(each) {}
  // Not trivial, so that a call that is not inlined passes it in memory, whatever its instruction set.
  Lanes(const Lanes& other) : v(other.v) {}  // NOLINT(modernize-use-equals-default)
  Lanes& operator=(const Lanes&) = default;
  Lanes(Number auto all) : v(Vector{} + static_cast<float>(all)) {}
  operator float() const { return v[0]; }

  Lanes operator-() const { return -v; }
  Lanes operator+(const Lanes& other) const { return v + other.v; }
  Lanes operator-(const Lanes& other) const { return v - other.v; }
  Lanes operator*(const Lanes& other) const { return v * other.v; }
  Lanes operator*(Number auto factor) const { return v * static_cast<float>(factor); }
  void operator+=(const Lanes& other) { v += other.v; }
  void operator-=(const Lanes& other) { v -= other.v; }
  void operator*=(const Lanes& other) { v *= other.v; }

  Vector v;
};
Lanes operator*(Number auto factor, const Lanes& x) { return x * factor; }

}  // namespace
}  // namespace tailwatch::detector

// What follows is compiled for AVX2, KissFFT's template included. `Lanes` is not, so that it can be inlined
// into std::complex, and with that into these.
HWY_PUSH_ATTRIBUTES("avx2")

#include <kissfft.hh>

namespace tailwatch::detector {
namespace {

using Points = std::complex<Lanes>;

Points load_points(const float* from) {
  std::array<Vector, 2> both;
  std::memcpy(both.data(), from, sizeof both);
  return {__builtin_shufflevector(both[0], both[1], 0, 2, 4, 6, 8, 10, 12, 14),
          __builtin_shufflevector(both[0], both[1], 1, 3, 5, 7, 9, 11, 13, 15)};
}

void store_points(const Points& points, float* to) {
  const Vector low = __builtin_shufflevector(points.real().v, points.imag().v, 0, 8, 1, 9, 2, 10, 3, 11);
  const Vector high = __builtin_shufflevector(points.real().v, points.imag().v, 4, 12, 5, 13, 6, 14, 7, 15);
  std::memcpy(to, &low, sizeof low);
  std::memcpy(to + lanes, &high, sizeof high);
}

/// Swaps the corners of blocks of 1, of 2 and of 4.
void transpose(std::array<Vector, lanes>& rows) {
  for (const std::size_t i : {0, 2, 4, 6}) {
    const Vector a = rows[i], b = rows[i + 1];
    rows[i] = __builtin_shufflevector(a, b, 0, 8, 2, 10, 4, 12, 6, 14);
    rows[i + 1] = __builtin_shufflevector(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
  }
  for (const std::size_t i : {0, 1, 4, 5}) {
    const Vector a = rows[i], b = rows[i + 2];
    rows[i] = __builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13);
    rows[i + 2] = __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15);
  }
  for (const std::size_t i : {0, 1, 2, 3}) {
    const Vector a = rows[i], b = rows[i + 4];
    rows[i] = __builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11);
    rows[i + 4] = __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

/// The four-step transform: each lane transforms every eighth point, and after twiddles and a transposition
/// transforms of eight points join them.
class FourStep {
 public:
  explicit FourStep(std::size_t points)
      : rows_(points / lanes),
        along_(rows_, false),
        across_(lanes, false),
        twiddles_(rows_),
        in_(rows_),
        out_(rows_) {
    for (std::size_t row = 0; row < rows_; ++row) {
      std::array<std::complex<float>, lanes> turns;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        turns[lane] = static_cast<std::complex<float>>(std::polar(
            1.0, -2 * std::numbers::pi * static_cast<double>(row * lane) / static_cast<double>(points)));
      }
      twiddles_[row] = load_points(reinterpret_cast<const float*>(turns.data()));
    }
  }

  void forward(const float* in, float* out) {
    for (std::size_t row = 0; row < rows_; ++row) in_[row] = load_points(in + 2 * lanes * row);
    along_.transform(in_.data(), out_.data());
    for (std::size_t first = 0; first < rows_; first += lanes) {
      std::array<Vector, lanes> real, imaginary;
      for (std::size_t i = 0; i < lanes; ++i) {
        const Points turned = out_[first + i] * twiddles_[first + i];
        real[i] = turned.real().v;
        imaginary[i] = turned.imag().v;
      }
      transpose(real);
      transpose(imaginary);
      for (std::size_t i = 0; i < lanes; ++i) in_[i] = {real[i], imaginary[i]};
      across_.transform(in_.data(), out_.data() + first);
      for (std::size_t i = 0; i < lanes; ++i) store_points(out_[first + i], out + 2 * (first + i * rows_));
    }
  }

 private:
  std::size_t rows_;
  kissfft<Lanes> along_, across_;
  std::vector<Points> twiddles_, in_, out_;
};

class VectorFft final : public waveform::Transform {
 public:
  explicit VectorFft(std::size_t window)
      : window_points_(window / 2),
        window_(window_points_),
        envelope_(window / waveform::Plan::envelope_step) {}

  void forward(std::size_t points, const float* in, float* out) override {
    (points == window_points_ ? window_ : envelope_).forward(in, out);
  }

 private:
  std::size_t window_points_;
  FourStep window_, envelope_;
};

}  // namespace
}  // namespace tailwatch::detector

HWY_POP_ATTRIBUTES

#endif

std::shared_ptr<tailwatch::waveform::Transform> tailwatch::detector::vector_fft(
    [[maybe_unused]] std::size_t window) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && window / waveform::Plan::envelope_step >= lanes * lanes)
    return std::make_shared<VectorFft>(window);
#endif
  return nullptr;
}
