#!/usr/bin/env bash
# Puts the sources of nanopb that a cross build needs into FOLDER.
exec "$(dirname "$0")/fetch_source.sh" nanopb "$1" 'pb*.[ch]' LICENSE.txt
