"""The presets beside Weka and rpart: python -m experiments.benchmarks.presets

Needs Debian's weka, default-jdk and r-cran-rpart. Peers are timed inside their own process.
"""

import subprocess
import tempfile
from pathlib import Path

import arff
import pandas as pd

from experiments.benchmarks.timing import markdown, race
from experiments.reference import read_frame
from treelab import TreeClassifier

WEKA_JAR = "/usr/share/java/weka.jar"
RPART = """
library(rpart)
data <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
fit <- function() rpart(label ~ ., data, method = "class", cp = 0, xval = 10, maxcompete = 0)
cat(median(replicate(3, system.time(fit())[["elapsed"]])))
"""
RACES = [
    *[("id3", name, "Id3") for name in ("nursery", "splice")],
    *[("c45", name, "J48") for name in ("adult", "letter", "electricity")],
    *[("cart", name, "rpart") for name in ("adult", "letter", "electricity")],
    ("auto", "adult", "rpart"),
]


def peer_seconds(peer: str, frame: pd.DataFrame, folder: Path) -> float:
    if peer == "rpart":
        frame.to_csv(folder / "data.csv", index=False)
        command = ["Rscript", "-e", RPART.strip().replace("\n", ";"), str(folder / "data.csv")]
    else:
        kinds = [
            (name, list(c.cat.categories) if c.dtype == "category" else "REAL")
            for name, c in frame.items()
        ]
        rows = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
        (folder / "data.arff").write_text(
            arff.dumps({"relation": "data", "attributes": kinds, "data": rows})
        )
        timer = str(Path(__file__).with_name("TimeWeka.java"))
        command = [
            "java",
            "-cp",
            WEKA_JAR,
            timer,
            f"weka.classifiers.trees.{peer}",
            str(folder / "data.arff"),
        ]
    return float(subprocess.run(command, capture_output=True, check=True, text=True).stdout)


def main() -> None:
    rows, peer_times = [], {}
    for preset, name, peer in RACES:
        X, y = read_frame(name)
        model = TreeClassifier.from_preset(preset).fit(X, y)
        ours = race({preset: lambda: model.fit(X, y)}, 3)[preset]  # noqa: B023
        if (name, peer) not in peer_times:
            with tempfile.TemporaryDirectory() as folder:
                peer_times[name, peer] = peer_seconds(peer, X.assign(label=y), Path(folder))
        theirs = peer_times[name, peer]
        rows.append([preset, name, f"{ours:.3f}", peer, f"{theirs:.3f}", f"{theirs / ours:.1f}"])
    print(markdown(["preset", "data", "seconds", "peer", "seconds", "speed-up"], rows))


if __name__ == "__main__":
    main()
