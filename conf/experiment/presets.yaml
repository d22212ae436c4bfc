# @package _global_
# How do the classic learners compare with the automatic choice?
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: lenses,iris,wine,breast_cancer,tic_tac_toe,balance_scale
      preset: id3,c45,cart,auto
