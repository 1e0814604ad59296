#!/usr/bin/env bash
# Takes a far, a middle and an eye-level picture of each preset, into a folder. It needs quell-viewer on the PATH.
set -euo pipefail
folder=${1:?give a folder}
window=${2:-1280x720}

while read -r preset middle on_foot; do
  shoot() {
    quell-viewer --screenshot "$folder/$preset-$1.png" --preset "$preset" --seed 4 --bare --window "$window" "${@:2}"
  }
  shoot far --camera 330,27,1.05
  shoot middle --camera "$middle"
  shoot on-foot --camera "$on_foot" --view foot
done <<'VIEWS'
alpine 20,12,4.5,0.42,0.66 34,0,1,0.1877,0.4429
fjords 130,13,5,0.36,0.45 62,2,1,0.2673,0.6237
highlands 100,14,4,0.45,0.42 107,2,1,0.3326,0.7947
island 340,13,5,0.5,0.72 52,2,1,0.3722,0.7973
canyon 325,17,6,0.5,0.58 140,0,1,0.1191,0.6113
badlands 350,16,8,0.65,0.84 42,0,1,0.6629,0.8835
basin 345,10,6,0.5,0.42 21,2,1,0.7973,0.2869
kansas 340,22,7,0.38,0.42 142,2,1,0.4942,0.8129
plains 340,24,12,0.26,0.5 44,2,1,0.6956,0.6201
marsh 340,20,7,0.45,0.55 41,2,1,0.1819,0.5662
VIEWS
