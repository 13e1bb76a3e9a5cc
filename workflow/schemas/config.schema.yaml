# Beside JSON Schema's own keywords:
#   expects     completes the sentence "It must be ..." in an error
#   path        the value is a path, relative to the study file
#   positional  the names of the values, where a list and a mapping mean the same
$schema: https://json-schema.org/draft/2020-12/schema
type: object
additionalProperties: false
properties:
  version: { type: integer, minimum: 1, maximum: 3, expects: "1, 2 or 3; a later format needs a newer terrasift" }
  preset: { enum: [mars, mars-4, mars-16, mars-32, mars-64, mars-128, null] }
  dem:
    type: array
    items: { type: string, minLength: 1, path: true }
    expects: a list of paths or globs
  dem_crs: { type: [string, "null"], expects: "a coordinate system, such as IAU_2015:49900" }
  region:
    type: [array, "null"]
    items: { type: number }
    minItems: 4
    maxItems: 4
    positional: [west, south, east, north]
    expects: "[west, south, east, north] in degrees"
  mask: &path { type: [string, "null"], path: true, expects: a path }
  names: *path
  images:
    type: array
    items: { type: string, minLength: 1, path: true }
    expects: a list of paths or globs
  downloads:
    type: object
    additionalProperties: false
    properties:
      cache: *path
      mirror: { type: [string, "null"], pattern: "^https?://", expects: an address that starts with http }
      offline: { type: boolean, expects: true or false }
  geology:
    type: object
    additionalProperties: false
    positional: [path]
    properties:
      path: *path
      unit_field: { type: string, expects: the name of a field }
      legend: *path
      layer: { type: [string, "null"], expects: the name of a layer }
      group_by: { type: [string, "null"], expects: the name of a legend column }
  sites:
    type: object
    additionalProperties: false
    properties:
      size_km:
        type: [number, "null"]
        minimum: 0.005
        expects: a number of kilometres, 0.005 or more, written with a decimal point
      path: *path
      min_valid_share: { type: number, minimum: 0.5, maximum: 1, expects: a number from 0.5 to 1 }
      min_unit_share: &share
        type: number
        exclusiveMinimum: 0
        maximum: 1
        expects: a number above 0 and at most 1
  features:
    type: object
    additionalProperties: false
    properties:
      families:
        type: array
        items: { enum: [drainage, relief, roughness, depressions, landforms, texture] }
        minItems: 1
        uniqueItems: true
        expects: a list of feature families, each once
      use:
        type: array
        items: { type: string }
        uniqueItems: true
        expects: a list of feature names, each once
      scaling: { enum: [standard, none] }
  layers:
    type: array
    expects: "a list of layers, each such as {name: inertia, path: tes.tif}"
    items:
      type: object
      additionalProperties: false
      required: [name, path]
      properties:
        name:
          type: string
          pattern: "^[A-Za-z][A-Za-z0-9_]{0,39}\\Z"
          expects: up to 40 letters, digits and underscores, starting with a letter
        path: { type: string, minLength: 1, path: true, expects: a path }
        units: { type: [string, "null"], expects: "the units of a raster or of sizes, such as km" }
        kind: { enum: [null, quantity, classes, directions, orientations, points, lines] }
        value_field: { type: [string, "null"], expects: the name of a column }
        size_field: { type: [string, "null"], expects: the name of a column }
        bins:
          type: [array, "null"]
          items: { type: number, minimum: 0 }
          uniqueItems: true
          maxItems: 20
          expects: "up to 20 different sizes, such as [1, 2, 5, 16]"
        covers: &covers
          type: [array, string, "null"]
          path: true
          items: { type: number }
          minItems: 4
          maxItems: 4
          positional: [west, south, east, north]
          expects: "[west, south, east, north] in degrees, or the path of polygons"
  craters:
    type: object
    additionalProperties: false
    positional: [path]
    properties:
      path: *path
      least_km: { type: [number, "null"], exclusiveMinimum: 0, expects: a number of kilometres above 0 }
      covers: *covers
      size_field: { type: [string, "null"], expects: the name of a column }
      units: { enum: [km, m, null] }
  clustering:
    type: object
    additionalProperties: false
    properties:
      spatial: { type: boolean, expects: true or false }
      methods:
        type: [array, "null"]
        items: { enum: [gmm, kmeans, bisecting_kmeans, ward, guided] }
        minItems: 1
        expects: a list of methods
      k:
        type: array
        items: { type: integer, minimum: 1, maximum: 50 }
        minItems: 1
        expects: a list of whole numbers from 1 to 50, such as [2, 3, 4]
      choose:
        type: object
        additionalProperties: false
        positional: [method, k]
        expects: "a method and k, such as {method: gmm, k: 9}"
        properties:
          method: { enum: [gmm, kmeans, bisecting_kmeans, ward, guided, null] }
          k: { type: [integer, "null"], minimum: 1, maximum: 50, expects: a whole number from 1 to 50 }
      model: *path
      guidance: { type: number, minimum: -1, maximum: 1, expects: a number from -1 to 1 }
      indexes:
        type: array
        items: { enum: [cs, ps, generalised_dunn, gap] }
        expects: a list of indexes
      covariance: { enum: [auto, full, tied, diagonal, tied_diagonal, spherical] }
      max_fit_sites:
        type: integer
        minimum: 200
        maximum: 100000
        expects: a whole number from 200 to 100000
  parcels:
    type: object
    additionalProperties: false
    properties:
      size_km: { type: [number, "null"], exclusiveMinimum: 0, expects: a number of kilometres above 0 }
  segments:
    type: object
    additionalProperties: false
    properties:
      size_km: { type: [number, "null"], exclusiveMinimum: 0, expects: a number of kilometres above 0 }
  anomalies:
    type: object
    additionalProperties: false
    properties:
      count: { type: integer, minimum: 0, maximum: 200, expects: a whole number from 0 to 200 }
  report:
    type: object
    additionalProperties: false
    properties:
      relief_megapixels: { type: number, minimum: 1, maximum: 2000, expects: a number from 1 to 2000 }
      drainage: { type: boolean }
  novelty:
    type: object
    additionalProperties: false
    properties:
      min_sites: { type: [integer, "null"], minimum: 10, expects: "a whole number, 10 or more" }
      max_units: { type: [integer, "null"], minimum: 1, expects: "a whole number, 1 or more" }
      unit_model: { enum: [gaussian, mixture] }
      replicates: { type: [integer, "null"], minimum: 1, maximum: 9999, expects: a whole number from 1 to 9999 }
      resamples: { type: integer, minimum: 5, maximum: 1000, expects: a whole number from 5 to 1000 }
      power: { type: boolean, expects: true or false }
      thresholds:
        type: object
        additionalProperties: false
        properties:
          stability: *share
          confirms: *share
          subdivides: *share
          merges: *share
          p_value: *share
  landforms:
    type: object
    additionalProperties: false
    properties:
      k: { type: integer, minimum: 2, maximum: 50, expects: a whole number from 2 to 50 }
      class_field: { type: string, minLength: 1, expects: the name of a field }
      block_km:
        type: [number, "null"]
        exclusiveMinimum: 0
        expects: a number of kilometres above 0
  slurm:
    type: object
    additionalProperties: false
    properties:
      account: &name
        type: [string, "null"]
        pattern: "^[\\w.,@-]+$"
        expects: a name of letters, digits and . , @ - _
      partition: *name
      null_jobs: { type: integer, minimum: 1, maximum: 100, expects: a whole number from 1 to 100 }
  seed: { type: integer, minimum: 0, expects: "a whole number, 0 or more" }
  out: { type: string, minLength: 1, path: true, expects: the path of a folder }
