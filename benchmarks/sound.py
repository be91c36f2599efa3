"""From a WAV file to alarms, beside NumPy and SciPy working out only the same measures."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streams
from numpy.typing import NDArray
from scipy import fft, signal
from scipy.io import wavfile
from timing import best_seconds, seconds_and_megabytes, seconds_of

# The rate, the window that tailwatch chooses for it, the axes, and the seconds timed.
RECORDINGS = [(12_000, 1024, 3, 5), (12_000, 1024, 3, 60), (12_000, 1024, 3, 1200), (48_000, 4096, 1, 60),
              (48_000, 4096, 1, 3600)]
# A batch of this many values stays in the processor's cache, which is faster than a whole file at once.
BATCH_VALUES = 1 << 17


def measures(windows: NDArray[np.float32]) -> NDArray[np.float32]:
    """The default measures of each window, in single precision."""
    size = windows.shape[1]
    windows -= windows.mean(axis=1, keepdims=True)
    squares = windows * windows
    variance, peak = squares.mean(axis=1), np.sqrt(squares.max(axis=1))
    kurtosis = np.einsum("ij,ij->i", squares, squares) / size / variance**2

    windows *= signal.get_window("hann", size).astype(np.float32)
    bins = fft.rfft(windows)
    power = bins.real**2 + bins.imag**2
    low, high, points = -(-size // 6), -(-size * 5 // 12), size // 8
    octaves = np.add.reduceat(power[:, :-1], [1, *(size >> octave for octave in range(6, 1, -1))], axis=1)
    band = np.zeros((len(windows), size // 2), np.complex64)
    band[:, low:high] = bins[:, low:high]
    envelope = np.abs(fft.ifft(band.reshape(len(windows), -1, points).sum(axis=1)))
    lines = np.abs(fft.rfft(envelope)[:, 2:-1])**2
    powers = np.column_stack([variance, power[:, low:high].sum(axis=1), peak**2, peak**2 / variance, kurtosis**2,
                              octaves, (lines[:, 1:] + lines[:, :-1]).max(axis=1)])
    return np.asarray(10 * np.log10(powers), np.float32)


def with_numpy(path: Path, window: int) -> None:
    counts = wavfile.read(path, mmap=True)[1]
    counts = counts.reshape(len(counts), -1)[:len(counts) // window * window]
    for first in range(0, len(counts), BATCH_VALUES):
        for axis in counts[first:first + BATCH_VALUES].T:
            measures(axis.astype(np.float32).reshape(-1, window))


def write_noise(path: Path, rate: int, axes: int, seconds: int, seed: int) -> Path:
    minute = np.random.default_rng(seed).normal(0, 2000, (rate * min(seconds, 60), axes)).astype(np.int16)
    wavfile.write(path, rate, np.tile(minute, (max(seconds // 60, 1), 1)))
    return path


def beside_numpy(folder: Path) -> list[dict[str, Any]]:
    """Processor nanoseconds for each raw value. tailwatch's include its start, and Python's do not."""
    table: list[dict[str, Any]] = []
    model = folder / "waveforms.twm"
    for rate, window, axes, seconds in RECORDINGS:
        streams.output_of(streams.PROGRAM, "fit", write_noise(folder / "healthy.wav", rate, axes, 60, 1), "-o", model)
        path = write_noise(folder / "trial.wav", rate, axes, seconds, 2)
        ours, theirs = seconds_of("watch", path, "--model", model), best_seconds(partial(with_numpy, path, window))
        each = 1e9 / (rate * axes * seconds)
        table.append({"rate": rate, "axes": axes, "seconds": seconds, "watch": round(ours * each, 2),
                      "with_no_model": round(seconds_of("watch", path) * each, 2), "numpy": round(theirs * each, 2),
                      "times_as_fast": round(theirs / ours, 2),
                      "megabytes": seconds_and_megabytes("watch", path, "--model", model)[1]})
    return table
