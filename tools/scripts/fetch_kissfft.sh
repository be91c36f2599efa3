#!/usr/bin/env bash
# Puts the sources of KissFFT that a cross build needs into FOLDER.
exec "$(dirname "$0")/fetch_source.sh" kissfft "$1" kiss_fft.c kiss_fft.h _kiss_fft_guts.h kiss_fft_log.h COPYING
