# The full reproduction. README.md in this folder explains every key.
results: results
seed: 0

studies:
  # The paper's experiment. Its three methods run as in its appendix: no bounds and no scaling.
  paper:
    task: lunar_lander
    sizes: [10, 20, 30, 40, 50]
    seeds: [0, 1, 2, 3, 4]
    noises:
      paper:
        process: {ma: [0.1, 2.0], shared: true}
    methods:
      bc: {}
      doubil: {noise_scale: 1.1, shared_noise: true}
      residuil: {}
      two_stage: {action_bounds: task}
      tuned_bc: {action_bounds: task}
      whitened_bc: {action_bounds: task}

  # Noise that really confounds. All methods get the same bounds and scaling.
  memory:
    task: lunar_lander
    baseline: tuned_bc
    sizes: [50]
    seeds: [0, 1, 2, 3, 4]
    noises:
      white:
        process: {horizon: 0, std: 0.7, shared: true, stationary: true}
        methods:
          tuned_bc: {action_bounds: task}
          whitened_bc: {action_bounds: task}
      ma1:
        process: {horizon: 1, std: 0.7, shared: true, stationary: true}
      ma5:
        process: {horizon: 5, std: 0.7, shared: true, stationary: true}
      ma5_each:  # A draw for each action.
        process: {horizon: 5, std: 0.7, stationary: true}
      ma10:
        process: {horizon: 10, std: 0.7, shared: true, stationary: true}
      ar0.9:
        process: {ar: [0.9], std: 0.7, shared: true, stationary: true}
        lag: 10
    methods:
      bc: {action_bounds: task, standardise: true}
      doubil: {action_bounds: task, standardise: true}
      residuil: {action_bounds: task, standardise: true}
      # On other seeds, wider networks, more folds and more steps gained nothing, and more draws did.
      dml_il: &dml_il
        {action_bounds: task, hidden: 64, folds: 3, draws: 8, steps: 2000, batch_size: 128, learning_rate: 0.001}
      chunked_bc: {action_bounds: task}
      tuned_bc: {action_bounds: task}
      whitened_bc: {action_bounds: task}

  # Operators who break the model "policy plus noise", one way at a time and then several at once.
  # Where a world adds to the noise, the wobble is made smaller so that cloning errs about as much.
  operators:
    task: driven_pendulum
    baseline: tuned_bc
    sizes: [60]
    seeds: [0, 1, 2]
    noises:
      plain: &plain
        process: &wobble {ar: [0.8], std: 0.7, stationary: true}
        lag: 5
      push:
        <<: *plain
        process: {<<: *wobble, push: [0.0, 0.1]}
      wind:
        <<: *plain
        process: {<<: *wobble, std: 0.3}
        operator: {wind: {pole: 0.95, hand: 0.4, plant: 0.5}}
      sensor_noise:
        <<: *plain
        operator: {sensor_noise: [0.1, 0.1]}
      saturation:
        <<: *plain
        operator: {saturation: [-1.0, 1.0]}
      delay:
        <<: *plain
        operator: {delay: 2}
      lag:
        <<: *plain
        operator: {lag: 0.6}
      effort:
        <<: *plain
        process: {<<: *wobble, std: 0.42}
        operator: {effort: 1.0}
      held_keys:
        <<: *plain
        operator: {held_keys: 0.67}
      lost_frames:
        <<: *plain
        operator: {lost_frames: 0.1}
      three_people:
        <<: *plain
        operator:
          people: {steady: {ar: [0.5], std: 0.4}, usual: {}, drifting: {ar: [0.95], std: 1.0}}
      hidden_goal:
        <<: *plain
        operator: {goal: [0.6, 0.0]}
      combined:
        <<: *plain
        process: {<<: *wobble, std: 0.35}
        operator:
          {delay: 2, lag: 0.6, saturation: [-1.0, 1.0], effort: 0.5, sensor_noise: [0.1, 0.1]}
      log_only:  # DML-IL's world.
        process: {horizon: 5, std: 0.7, stationary: true}
        operator: {log_only: [0.1, 0.1]}
        lag: 6
    methods:
      # Its lag and cloning weight are the best on other seeds, where more steps gained nothing.
      residuil: {action_bounds: task, standardise: true, cloning_weight: 0.01, steps: 15000}
      dml_il: *dml_il
      tuned_bc: {action_bounds: task}
      whitened_bc: {action_bounds: task}

  # A linear system, whose true gain is known.
  lqg:
    task: lqg
    sizes: [20]
    seeds: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
    test_episodes: 20
    rollouts: 20
    methods: &linear
      bc: {model: linear}
      two_stage: {}
      doubil: {model: linear}
      residuil: {model: linear}
      whitened_bc: {model: linear}
    noises:
      white:
        process: {horizon: 0}
        methods:
          <<: *linear
          tuned_bc: {model: linear}
      ma1:
        process: {horizon: 1}
      ma2:
        process: {horizon: 2}
      ma5:
        process: {horizon: 5}
        sizes: [5, 10, 20, 40, 80]
      ma10:
        process: {horizon: 10}
      ar0.9:
        process: {ar: [0.9]}
        lag: 10
      # Each of these breaks one assumption of whitened_bc, and has the memory of ma5.
      heavy_tails:
        process: {horizon: 5, degrees_of_freedom: 3}
      wrong_family:
        process: {hold: 5, std: 2.449}
      pushes_state:
        process: {horizon: 4, push: [0.0, 0.1]}

theory: {max_horizon: 15, episodes: 1000}
flights: {episodes: 30}
