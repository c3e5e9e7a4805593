# The smallest config with a method of each kind: one that takes a simulator, one a horizon.
draft: true
studies:
  tiny:
    task: lqg
    sizes: [20]
    seeds: [0, 1]
    test_episodes: 2
    rollouts: 2
    noises:
      ma2:
        process: {horizon: 2}
    methods:
      bc: {model: linear, steps: 20}
      doubil: {model: linear, steps: 20}
      residuil: {model: linear, steps: 20}
