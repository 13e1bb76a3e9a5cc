# A terrasift study. Every setting is shown with its default; delete those that you do not change.
# Paths are relative to this file. As it stands, it analyses the synthetic demo planet.

version: 3 # of this file's format; files of earlier versions are still read

# Real data to download: mars (16 pixels a degree), mars-4, mars-16, mars-32, mars-64 or mars-128.
# It supplies dem, geology, names and sites.size_km, where you do not set them.
preset: null
downloads:
  # Where downloads are kept. By default, your cache folder. On a cluster, all nodes must see it.
  cache: null
  # An address that serves the same paths as the original hosts, to use in their place.
  mirror: null
  # Use only what is in the cache, and list at once what is missing.
  offline: false

# DEM files or globs: PDS3 or PDS4 labels, GeoTIFFs, or other rasters that GDAL reads.
# Where tiles overlap the finest wins, and then the first listed. With none, the demo runs.
dem: []
# The coordinate system of tiles that state none, or only degrees on WGS 84. IAU_2015:49900 is
# degrees on Mars.
dem_crs: null
# Keep only sites centred in [west, south, east, north], in degrees east and north.
region: null
# Ground to leave out, as if the DEM had a gap there: polygons, or a raster that is not 0 there.
mask: null
# A CSV of named features (name, lon, lat, diameter in km), so that the report can name places.
names: null
# Mosaics to look at, grey or in colour: a file, or a glob of its tiles, for each. The report shows them
# on the map and beside the relief. They are not features; to cluster on one, make it a layer.
images: []

geology:
  # Unit polygons, or a raster of unit ids. With none, clusters are not compared with anything.
  path: null
  # The field, or legend column, that holds the unit symbols. Its letter case does not matter.
  unit_field: Unit
  # A CSV of units in legend order: symbols, and optionally id (for a raster), UnitDesc, r, g, b.
  legend: null
  # Which layer to read, if several have that field.
  layer: null
  # Compare with groups of units: the name of a legend column, such as age.
  group_by: null

sites:
  # The width of a site. By default a round number near 24 pixels, which a study then keeps.
  # Choose it to span the landforms that matter, and to fit inside the map's units.
  size_km: null
  # Your own places, in place of the grid: a CSV with lon and lat, or a layer of points.
  path: null
  # A site with fewer valid heights than this is left out.
  min_valid_share: 0.9
  # A site belongs to the unit that covers most of it, if that unit covers this much.
  min_unit_share: 0.5

features:
  # What to compute. [drainage] alone is the descriptor of Vilalta and Stepinski.
  families: [drainage, relief, roughness, depressions, landforms, texture]
  # What to cluster, by column of features.csv. By default, a set of low redundancy from those
  # families, without elevation; or all of a family that is listed alone. For segments and
  # anomalies that set gains texture, and loses the features of a site's surroundings.
  use: []
  # standard: log skewed features, transform shares, then z-score. none: use them as they are.
  scaling: standard

# More features, from rasters, grids saved as tables, catalogues and lines. See docs/own-data.md.
#   - {name: inertia, path: tes.tif, units: tiu}
#   - {name: craters, path: craters.csv, size_field: diam_km, bins: [1, 2, 5, 16]}
# bins are lower edges. covers, a box as for region or polygons, limits a layer to that ground.
# Where a file does not show what it holds, set kind: quantity, classes, directions, orientations,
# points or lines.
layers: []

craters:
  # A catalogue of craters, to date every cluster, anomaly and unit: a table, points or circles.
  path: null
  # The diameter down to which it is complete. By default, estimated from where its counts fall off.
  least_km: null
  # The ground that was searched: a box as for region, or polygons. By default, estimated from
  # where its craters lie.
  covers: null
  # The column of diameters and its unit, km or m, where the file does not show them.
  size_field: null
  units: null

parcels:
  # The typical width of a parcel: the detail of outlines, drafts and searches. By default half a
  # site, or more if that would give over a million.
  size_km: null

segments:
  # The typical width of a segment: the scale of the cluster map. By default from three sites to
  # ten, for about 500 segments. Lower it for more detail, and more speckle.
  size_km: null

clustering:
  # Cluster connected segments of like terrain, and not each site alone. Listed places and the rows
  # of a table are always clustered alone.
  spatial: true
  # All are scored; the first supplies the result. By default kmeans, gmm and bisecting_kmeans. For
  # single sites gmm (Gaussian mixtures) comes first, as it allows clusters of unequal size and
  # shape. There are also ward and guided.
  methods: null
  # The numbers of clusters to try. Widen the list if the choice lands on its edge.
  k: [2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
  # Overrule the choice of method, of k, or of both. By default each further cluster must explain 3%
  # more of the variation. For single sites BIC chooses for mixtures, and the indexes vote otherwise.
  choose:
    method: null
    k: null
  # The model.nc of an earlier run, to give new ground its clusters instead of fitting new ones.
  model: null
  # For the method guided: from -1 (away from the map) through 0 (plain mixtures) to 1 (toward it).
  guidance: 0
  # Costly indexes to add: cs, ps, generalised_dunn, and gap, which can answer k = 1.
  indexes: []
  # The shape of mixture components: full, tied, diagonal, tied_diagonal or spherical. With auto,
  # BIC chooses, and so can find groups that there are too few sites to describe in full.
  covariance: auto
  # Larger studies are fitted on a sample of this many sites or segments. All are then assigned.
  max_fit_sites: 10000

anomalies:
  # How many to list, and how many unusual places.
  count: 25

novelty:
  # Smaller units and clusters are not modelled. By default twice the number of features (of
  # factors, for segments), and at least 20; but a map's units down to 8 sites borrow covariance.
  min_sites: null
  # Compare with only this many of the largest units.
  max_units: null
  # gaussian, or mixture: model each unit as up to four kinds of terrain, as BIC chooses.
  unit_model: gaussian
  # Null planets, for clusters, anomalies and kinds. By default they are drawn until each test's
  # answer is plain, up to 999. With a number, p alone decides.
  replicates: null
  # Refits on resampled spatial blocks, for each cluster's stability.
  resamples: 20
  # Plant terrains among the sites, to state what the study would have found.
  power: true
  thresholds:
    stability: 0.5 # below this, a cluster is unstable
    confirms: 0.7 # the share of each other that a cluster and a unit must hold
    subdivides: 0.8 # the share of a cluster that must lie in one unit
    merges: 0.7 # the share of each merged unit, and of the cluster that they make up
    p_value: 0.05 # at or below this, a stable cluster is distinct, and an anomaly significant

report:
  # The map's shaded relief is as sharp as the DEM, up to this many million pixels. Each million adds
  # about 0.3 MB to the report.
  relief_megapixels: 32
  # Whether pictures of sites show the drainage that their features were measured on.
  drainage: false

# For `terrasift landforms`, which also uses dem_crs, region, mask and seed.
landforms:
  # The number of classes when there are no labels. Raise it if two landforms share a class.
  k: 8
  # The field of --labels that holds the classes. Its letter case does not matter.
  class_field: class
  # The width of the blocks that are held out to measure accuracy. By default, 20 cells.
  # Make it wider than your largest landform.
  block_km: null

# For `terrasift run --slurm`. By default, the cluster's own defaults.
slurm:
  account: null
  partition: null
  # The jobs that share each test's null planets. Raise it for over 100,000 sites. They draw
  # all that may be needed, so results do not depend on it.
  null_jobs: 1

# The same inputs and seed give the same results, on any number of cores.
seed: 0
# The folder for results.
out: results
