# Every rule at small sizes, to see that the workflow runs. The numbers mean nothing.
results: results-quick
draft: true

experts:
  lunar_lander: {steps: 100000, min_return: -1000, test_episodes: 10}

studies:
  paper:
    task: lunar_lander
    sizes: [5, 10]
    seeds: [0, 1]
    test_episodes: 3
    rollouts: 3
    noises:
      paper:
        process: {ma: [0.1, 2.0], shared: true}
    methods:
      bc: {steps: 200}
      doubil: {steps: 200, noise_scale: 1.1, shared_noise: true}
      residuil: {steps: 200}

  memory:
    task: lunar_lander
    sizes: [5]
    seeds: [0, 1]
    test_episodes: 3
    rollouts: 3
    noises:
      ma1:
        process: {horizon: 1, std: 0.7, shared: true}
      ma5:
        process: {horizon: 5, std: 0.7, shared: true}
    methods:
      tuned_bc: {steps: 20, action_bounds: task}
      whitened_bc: {steps: 20, action_bounds: task}

  operators:
    task: driven_pendulum
    baseline: tuned_bc
    sizes: [10]
    seeds: [0, 1]
    test_episodes: 3
    rollouts: 3
    noises:
      habits:
        process: {ar: [0.8], std: 0.4, stationary: true}
        operator: {delay: 2, lag: 0.6, saturation: [-1.0, 1.0], effort: 0.5, held_keys: 0.3}
      recording:
        process: {ar: [0.8], std: 0.7, stationary: true}
        operator: {sensor_noise: [0.1, 0.1], lost_frames: 0.1, people: {a: {}, b: {std: 0.4}}}
    methods:
      two_stage: {grid: {horizon: [2, 5]}}
      tuned_bc: {steps: 20}
      whitened_bc: {steps: 20}

  lqg:
    task: lqg
    sizes: [10]
    seeds: [0, 1]
    test_episodes: 3
    rollouts: 3
    noises:
      ma1:
        process: {horizon: 1}
      ma5:
        process: {horizon: 5}
        sizes: [5, 10]
    methods:
      two_stage: {}
      dml_il: {model: linear, steps: 20, folds: 2, horizon: auto}
      whitened_bc: {model: linear}

logs:
  example:
    path: example_logs.csv
    methods:
      whitened_bc: {model: linear}

theory: {max_horizon: 5, episodes: 20}
flights: {episodes: 3}
