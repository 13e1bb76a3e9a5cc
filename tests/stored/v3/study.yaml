# Every key of format 3. The DEM, the map and the points are synthetic.
version: 3
preset: null
downloads: {cache: downloads, mirror: null, offline: true}
dem: [../v1/synthetic_dem.tif]
dem_crs: IAU_2015:49900
region: [0, -90, 360, 90]
mask: null
names: null
geology: {path: ../v2/synthetic_map.geojson, unit_field: Symbol, legend: null, layer: null, group_by: null}
sites: {size_km: 1100, path: null, min_valid_share: 0.95, min_unit_share: 0.6}
features:
  families: [relief, roughness]
  use: [relief_m, hurst, slope_deg, points_count]
  scaling: standard
layers:
  - {name: points, path: ../v2/synthetic_points.csv, covers: [0, -90, 360, 90]}
segments: {size_km: 2200}
parcels: {size_km: 900}
clustering:
  spatial: true
  methods: [kmeans, gmm]
  k: [2, 3]
  choose: {method: kmeans, k: 3}
  model: null
  guidance: 0
  indexes: [cs]
  covariance: full
  max_fit_sites: 5000
anomalies: {count: 3}
novelty:
  min_sites: 20
  max_units: 10
  unit_model: gaussian
  replicates: 9
  resamples: 5
  power: false
  thresholds: {stability: 0.4, confirms: 0.6, subdivides: 0.9, merges: 0.6, p_value: 0.1}
report: {relief_megapixels: 4, drainage: true}
landforms: {k: 5, class_field: kind, block_km: 50}
slurm: {account: mine, partition: short, null_jobs: 1}
seed: 3
out: stored
