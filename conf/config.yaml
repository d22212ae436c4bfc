# docs/settings.md explains every key. The options of data, preset, criterion, branching and
# pruning have no files: they come from the bundled sets and the plugins.
defaults:
  - _self_
  - data: lenses
  - preset: default
  - criterion: default
  - branching: default
  - pruning: default
  - cv: kfold
  - tracking: mlflow
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

data:
  source: null
  target: null
  categorical: []
  ignore: []
  keep: []
  weight: null
  columns: null
  header: null
  sheet: null
  encoding: null
  manifest: null
task: null

missing: null
tree: # null leaves a limit to the preset
  max_depth: null
  min_samples_split: null
  min_samples_leaf: null
  min_weight_fraction_leaf: null
  min_gain: null
  max_leaf_nodes: null
  merge_leaves: null
  class_weight: null
plugins: []

cv:
  folds: 10
  repeats: 1
  test_share: 0.3
  test_file: null
  column: null
seed: 0

trace: false
units: bits
png: false
metric: null
n_jobs: null
resume: false
tracking:
  uri: null
  experiment: null
  model: false

hydra:
  run: # microseconds keep apart the commands that start together
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d_%H-%M-%S.%f}
  help:
    template: |
      treelab grows, explains and compares decision trees.

        treelab data=my.csv data.target=sold             a small, accurate tree for a file
        treelab criterion=id3 data=loan trace=true       a textbook tree, with its working
        treelab -m criterion=id3,gini data=iris,wine     a comparison
        treelab repeat=FOLDER_OR_RUN_ID                  a recorded run, again

      Other commands, each with its own --help:
        treelab predict | export | ask | plugins | compare | ui

      == Options (GROUP=OPTION; data also takes a path, a pattern or openml:ID) ==

      $APP_CONFIG_GROUPS
      == Settings (KEY=VALUE; an option's parameters are keys too, as in criterion.q=0.5) ==

      $CONFIG
      Add hydra/launcher=joblib to a sweep to use all cores. --hydra-help lists Hydra's flags.
