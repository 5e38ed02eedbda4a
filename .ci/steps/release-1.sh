#!/usr/bin/env bash
# The promise to programs: what was written against release 1 works unchanged with this code.
#
# It compiles the crate no further time. The libraries, the command and the tables are those that engines.sh leaves,
# and the wheel is the one that python.sh installs.
#
# A corrected wrong result is no break. There is one, and none of release 1's tests asserts the old value:
# - An MTC lookup of a position that is not covered gives 1, as Kingsrow's drivers do. Release 1 gave 0 or -2, which
#   engines take for a distance.
#
# Nor is a new game. One Python test has "frisian" for a name that is refused, so that word is changed.
#
# Three Python tests reach into the waves of the private module `_plan`, which has none now, so they are left out.
# Today's tests/python/test_cluster.py checks the same stopped build, deleted file and forecast.
set -euo pipefail

revision=ee672ec
old=target/release-1
engines=$PWD/target/engines
# shellcheck source=.ci/venv.sh
source .ci/venv.sh
[ -d "$engines/built" ] && [ -x "$venv/bin/crownhead" ] || { echo "run engines.sh and python.sh first" >&2; exit 2; }

rm -rf $old
mkdir -p $old
git archive $revision | tar -x -C $old
sed -i s/frisian/thai/ $old/tests/python/test_probing.py

echo "-- The Rust interface"
python tools/compare_api.py $old .

echo "-- The examples"
cd $old
mkdir programs
dependencies=../debug/deps
# shellcheck disable=SC2012
fastrand=$(ls -t $dependencies/libfastrand-*.rlib | sed -n 1p)
for example in examples/*.rs; do
    rustc --edition 2024 --cap-lints allow "$example" --out-dir programs -L dependency=$dependencies \
        --extern "crownhead=$engines/built/libcrownhead.rlib" --extern "fastrand=$fastrand"
done
programs/alpha_beta "$engines/tables" english "B:W14,15,22,23:B10,11" 4 | grep '^10x19x26 is best'
programs/legal_moves russian <<<"W:W22:B17,18" | grep -F 'B:W13:B18'
programs/probe_latency "$engines/tables" english 100 | grep '^1 MiB cache'
programs/read_pdn <(echo "1. 11-15 23-19 *") english | grep -F '1. 11-15 23-19 *'

# With the old headers this shows that compiled programs still run, and with the new that their source still compiles.
for headers in include ../../include; do
    echo "-- The C tests, with the headers in $(realpath $headers)"
    flags=(-Wall -Wextra -Werror -pedantic "-I$headers")
    library=("-L$engines/built" -lcrownhead "-Wl,-rpath,$engines/built" -pthread)
    cc -std=c99 "${flags[@]}" tests/c/crownhead.c "${library[@]}" -o programs/crownhead
    cc -std=c99 "${flags[@]}" tests/c/egdb_8x8.c "${library[@]}" -o programs/egdb_8x8
    c++ -std=c++11 "${flags[@]}" tests/c/egdb_intl.cpp "${library[@]}" -o programs/egdb_intl
    c++ -std=c++11 "${flags[@]}" -x c++ -fsyntax-only tests/c/egdb_8x8.c
    check() { "programs/$1" "$engines/tables" "$engines/damaged" "$2" "../../data/reference/positions/$2-kingsrow.tsv"; }
    for variant in english italian international; do check crownhead $variant; done
    for variant in english italian; do check egdb_8x8 $variant; done
    check egdb_intl international
done

echo "-- The Python tests"
of_waves="in_small_waves or a_deleted_file_is_made_again or the_forecast_keeps_to_the_graph"
CROWNHEAD=$engines/built/crownhead pytest --quiet tests/python tests/hub -k "not ($of_waves)"
