# The two further tasks of the paper's ICML version, on MuJoCo instead of PyBullet.
# Its full grid is sizes [10, 20, 30, 40, 50] and five seeds, which is work for a cluster.
results: results-locomotion

studies:
  half_cheetah: &study
    task: half_cheetah
    baseline: tuned_bc
    sizes: [10, 50]
    seeds: [0, 1, 2]
    test_episodes: 10
    rollouts: 10
    noises:
      icml:
        process: {ma: [3.0, 3.0], shared: true}
        methods: &icml
          bc: &appendix {hidden: 256, weight_decay: 0.005}
          doubil: {<<: *appendix, shared_noise: true}
          residuil: {<<: *appendix, cloning_weight: 0.0}
          dml_il: &dml_il
            {action_bounds: task, folds: 3, draws: 8, steps: 4000, batch_size: 128, learning_rate: 0.001}
          tuned_bc: {action_bounds: task}
          whitened_bc: {action_bounds: task}
      ma5: &long_memory
        process: {horizon: 5, std: 0.7, stationary: true}
    # Under long memory, all methods get the same bounds and scaling. On another seed, more steps
    # than these gained nothing.
    methods:
      bc: &fair {<<: *appendix, action_bounds: task, standardise: true, steps: 15000}
      doubil: *fair
      residuil: {<<: *fair, cloning_weight: 0.0, steps: 2500}
      dml_il: *dml_il
      tuned_bc: {action_bounds: task}
      whitened_bc: {action_bounds: task}

  ant:
    <<: *study
    task: ant
    noises:
      icml:
        process: {ma: [2.0, 2.0], shared: true}
        methods: *icml
      ma5: *long_memory
