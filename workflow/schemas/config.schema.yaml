# config/README.md explains every key. `expected` and `hint` are phrases for error messages.
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  results:
    type: string
    pattern: ^[^{}]+$
    expected: a folder's path, as text without braces
    default: results
  seed: {type: integer, default: 0}
  draft: {type: boolean, default: false}
  experts:
    type: object
    additionalProperties: {$ref: "#/$defs/options"}
    default: {}
  studies:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/study"}
    default: {}
  logs:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}
    default: {}
  looks:
    type: object
    additionalProperties: {$ref: "#/$defs/look"}
    default: {}
  theory:
    type: object
    additionalProperties: false
    properties:
      max_horizon: {type: integer, minimum: 1, maximum: 50, default: 15}
      episodes: {type: integer, minimum: 2, default: 1000}
  flights:
    type: object
    additionalProperties: false
    properties:
      episodes: {type: integer, minimum: 1, default: 30}

$defs:
  name:
    type: string
    pattern: ^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\Z
    expected: a name of up to 64 letters, digits and _ . - (in quotes if it looks like a number)
  numbers: {type: array, items: {type: number}}
  share: {type: number, minimum: 0, exclusiveMaximum: 1}
  sizes: {type: array, minItems: 1, uniqueItems: true, items: {type: integer, minimum: 1}}
  # Options are checked against the signature in the method's or task's own file.
  options: {type: [object, "null"]}
  methods:
    type: object
    minProperties: 1
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/variant"}
    expected: "methods by name, each with its options, such as {bc: {steps: 1000}, two_stage: {}}"
  variant:
    type: [object, "null"]
    properties:
      method: {type: string}
      grid:
        type: object
        minProperties: 1
        propertyNames: {type: string, expected: an option's name}
        additionalProperties:
          type: array
          minItems: 1
          uniqueItems: true
          items:
            type: [number, boolean, string]
            pattern: ^[A-Za-z0-9_.+-]{1,32}\Z
            expected: a number, true, false or one word, since it becomes part of a file's name
  look:
    type: object
    additionalProperties: false
    properties:
      label: {type: string, pattern: "^[^_\\s].*\\Z", expected: one line of text that starts with no _}
      color:
        type: string
        pattern: ^#[0-9A-Fa-f]{6}\Z
        expected: 'a colour in quotes, such as "#0072B2"'
  columns:
    type: [array, string]
    minItems: 1
    items: {type: string}

  study:
    type: object
    additionalProperties: false
    required: [task, noises, sizes, methods]
    hint: "; to change a default study, merge: --configfile config/config.yaml yours.yaml"
    properties:
      task: {type: string}
      noises:
        type: object
        minProperties: 1
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties: {$ref: "#/$defs/noise"}
      sizes: {$ref: "#/$defs/sizes"}
      methods: {$ref: "#/$defs/methods"}
      baseline: {type: string}
      seeds:
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: integer, minimum: 0}
        default: [0, 1, 2, 3, 4]
      test_episodes: {type: integer, minimum: 1, default: 100}
      rollouts: {type: integer, minimum: 1, default: 100}

  noise:
    type: object
    additionalProperties: false
    required: [process]
    properties:
      process: {$ref: "#/$defs/process"}
      operator: {$ref: "#/$defs/operator"}
      lag: {type: integer, minimum: 1}
      sizes: {$ref: "#/$defs/sizes"}
      methods: {$ref: "#/$defs/methods"}

  process:
    type: object
    additionalProperties: false
    properties:
      horizon: {type: integer, minimum: 0, maximum: 1000}
      ma: {$ref: "#/$defs/numbers", minItems: 1}
      ar: {$ref: "#/$defs/numbers"}
      std: {type: number, exclusiveMinimum: 0}
      shared: {type: boolean}
      degrees_of_freedom: {type: number, exclusiveMinimum: 2}
      hold: {type: integer, minimum: 0, maximum: 1000}
      push: {$ref: "#/$defs/numbers"}
      stationary: {type: boolean}
    not: {required: [horizon, ma], type: object, expected: horizon or ma but not both}

  operator:
    type: object
    additionalProperties: false
    properties:
      delay: {type: integer, minimum: 0, maximum: 1000}
      lag: {$ref: "#/$defs/share"}
      saturation: {$ref: "#/$defs/numbers", minItems: 2, maxItems: 2}
      effort: {type: number, minimum: 0}
      held_keys: {$ref: "#/$defs/share"}
      goal: {$ref: "#/$defs/numbers"}
      people:
        type: object
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties: {$ref: "#/$defs/process"}
      wind:
        type: object
        additionalProperties: false
        properties:
          pole: {$ref: "#/$defs/share"}
          hand: {type: number}
          plant: {type: number}
      sensor_noise: {$ref: "#/$defs/numbers"}
      lost_frames: {$ref: "#/$defs/share"}
      log_only: {$ref: "#/$defs/numbers"}

  dataset:
    type: object
    additionalProperties: false
    required: [path]
    properties:
      path: {type: string, minLength: 1}
      states: {$ref: "#/$defs/columns"}
      actions: {$ref: "#/$defs/columns"}
      episode: {$ref: "#/$defs/columns"}
      by: {$ref: "#/$defs/columns"}
      repair: {type: boolean}
      compare: {type: boolean}
      action_bounds: {$ref: "#/$defs/bounds"}
      methods: {$ref: "#/$defs/methods"}

  bounds:
    type: array
    minItems: 2
    maxItems: 2
    items: {type: [number, array], items: {type: number}}
    expected: "[low, high], each one number or a list with one for each action"
