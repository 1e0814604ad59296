//! The command with an adapter.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Runs `quell WORDS --json` in a folder.
fn quell(folder: &Path, words: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quell"));
    let output = command.current_dir(folder).args(words.split(' ')).arg("--json").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn both_back_ends_write_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for command in ["erode", "board"] {
        let [cpu, gpu] = ["cpu", "gpu"].map(|backend| {
            let out = format!("{command}-{backend}");
            quell(
                folder.path(),
                &format!("{command} --seed 7 --set erosion.passes=15 --backend {backend} --out {out}"),
            );
            folder.path().join(out)
        });
        let names = std::fs::read_dir(&cpu).unwrap().map(|file| file.unwrap().file_name());
        let names = Vec::from_iter(names.filter(|name| name != ".quell"));
        assert!(names.len() >= 2);
        for name in names {
            assert!(
                std::fs::read(cpu.join(&name)).unwrap() == std::fs::read(gpu.join(&name)).unwrap(),
                "{name:?}"
            );
        }
    }
}

pub fn bench_times_both_and_counts_the_gpus_work() {
    let folder = tempfile::tempdir().unwrap();
    let peer = r#"{"peer": "<a> & b", "rows": [{"width": 9, "height": 9, "passes": 1, "peer_seconds": 1}]}"#;
    std::fs::write(folder.path().join("peer.json"), peer).unwrap();
    let bench = quell(
        folder.path(),
        "bench --size 70x40 --set erosion.passes=5 --backend gpu --peer peer.json --out .",
    );
    let row = &bench["rows"][0];
    assert_eq!(row["cpu"]["checksum"], row["gpu"]["checksum"]);
    for count in ["dispatches", "host_waits", "bytes_moved", "longest_chain"] {
        assert!(row["gpu"][count].as_u64() > Some(0), "{count}");
    }
    let svg = std::fs::read_to_string(folder.path().join("bench.svg")).unwrap();
    assert!(svg.contains("&lt;a&gt; &amp; b") && svg.matches("<polyline").count() == 3);

    let eroded = quell(folder.path(), "erode --size 70x40 --set erosion.passes=5 --out ground");
    let of_file =
        quell(folder.path(), "bench --input ground/height.tif --set erosion.passes=0 --backend gpu");
    assert_eq!(of_file["rows"].as_array().unwrap().len(), 1);
    assert_eq!(of_file["rows"][0]["width"], eroded["width"]);
    let direct = quell(folder.path(), "erode --input ground/height.tif --set erosion.passes=0");
    assert_eq!(of_file["rows"][0]["gpu"]["checksum"], direct["checksum"]);
}

pub fn doctor_finds_that_every_adapter_agrees() {
    let report = quell(Path::new("."), "doctor");
    let adapters = report["adapters"].as_array().unwrap();
    assert!(!adapters.is_empty() && adapters.iter().all(|adapter| adapter["agrees"] == true), "{report}");
}
