#!/usr/bin/env bash
# fetch_source.sh PACKAGE FOLDER PATTERN...: puts the files that match, from the top of a source package on this
# machine's own apt mirrors, into FOLDER.
# apt checks the archive's signature. It works in a private folder, so the system's lists are left alone.
set -euo pipefail
package=$1
folder=$(realpath --canonicalize-missing "$2")
shift 2
echo "tailwatch: fetching $package's sources into $folder"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/sources"
cd "$work"

shopt -s nullglob
eval "$(apt-config shell list Dir::Etc::SourceList/f parts Dir::Etc::SourceParts/d)"
for file in "${list:?}" "${parts:?}"*.list "$parts"*.sources; do
  if [[ -r $file ]]; then
    sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$file" >"sources/${file##*/}"
  fi
done
apt=(apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
# A mirror with no sources makes this fail, and only the next step shows whether that matters.
"${apt[@]}" update 2>update.log || true
if ! "${apt[@]}" source --download-only "$package"; then
  cat update.log
  echo "tailwatch: no apt mirror has $package's sources; set TAILWATCH_${package^^}_DIR to a copy of them"
  exit 1
fi
mkdir -p "$folder"
tar --extract --file "$package"_*.orig.tar.* --directory "$folder" --strip-components 1 \
  --wildcards --no-wildcards-match-slash "${@/#/*/}"
