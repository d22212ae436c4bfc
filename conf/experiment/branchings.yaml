# @package _global_
# On categorical data, are two subsets better than one branch for each value?
defaults:
  - override /criterion: gini
cv: {repeats: 3}
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: lenses,monks1,monks2,monks3,tic_tac_toe,balance_scale
      branching: multiway,binary
