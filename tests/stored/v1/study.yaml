# Every key of format 1. The DEM is synthetic.
version: 1
preset: null
downloads: {cache: downloads, mirror: null}
dem: [synthetic_dem.tif]
dem_crs: IAU_2015:49900
region: [0, -90, 360, 90]
mask: null
names: null
geology: {path: null, unit_field: Symbol, legend: null, layer: null, group_by: null}
sites: {size_km: 1800, path: null, min_valid_share: 0.95, min_unit_share: 0.6}
features:
  families: [drainage, relief, roughness, depressions, landforms]
  use: [tau, relief_m, hurst, flooded_share]
  scaling: standard
clustering:
  methods: [gmm, kmeans, bisecting_kmeans, ward, guided]
  k: [2, 3]
  choose: {method: gmm, k: 3}
  model: null
  guidance: 0
  indexes: [cs, ps, generalised_dunn, gap]
  covariance: diagonal
  max_fit_sites: 5000
novelty:
  min_sites: 10
  max_units: 16
  unit_model: mixture
  replicates: 19
  resamples: 10
  power: false
  thresholds: {stability: 0.6, confirms: 0.75, subdivides: 0.85, merges: 0.75, p_value: 0.1}
landforms: {k: 5, class_field: kind, block_km: 50}
slurm: {account: geo, partition: short}
seed: 7
out: results
