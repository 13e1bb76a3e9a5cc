# Real data that `terrasift run --preset NAME` downloads.

# MOLA MEGDR topography (Smith et al. 2003). The folders are tried in turn.
dem_folders:
  - https://pds-geosciences.wustl.edu/mgs/mgs-m-mola-5-megdr-l3-v1/mgsl_300x/
  - https://pds-geosciences.wustl.edu/mgs/urn-nasa-pds-mgs_mola_topography_derived/
# The global geologic map, USGS SIM 3292 (Tanaka et al. 2014), as pages of GeoJSON.
geology:
  url: https://astrogeology.usgs.gov/pygeoapi/collections/mars/sim3292_global_geologic_map/units/items
  polygons: 1311
  # For when that service fails.
  archive:
    url: https://pubs.usgs.gov/sim/3292/downloads/sim3292_database.zip
    sha256: ef75f059b1f2f5a47aff55e6c6e39500cf1ab65e743fabc5d463b97bc10b6541
    member: SIM3292_MarsGlobalGeologicGIS_20M/SIM3292_Shapefiles/SIM3292_Global_Geology.shp
# The IAU Gazetteer of Planetary Nomenclature. It is regenerated, and so has no checksum.
names: https://asc-planetarynames-data.s3.us-west-2.amazonaws.com/MARS_nomenclature_center_pts.zip

# By pixels per degree. A box is west, south, east, north; checksums are those of the PDS manifest.
grids:
  mars-4:
    size_km: 350
    folder: meg004
    tiles:
      megt90n000cb: { box: [0, -90, 360, 90], md5: e963c832905b40c1cb8636dab43bc382 }
  mars-16: &mars
    size_km: 90
    folder: meg016
    tiles:
      megt90n000eb: { box: [0, -90, 360, 90], md5: 357c759ab342140d2d008443e0a68015 }
  mars-32:
    size_km: 45
    folder: meg032
    tiles:
      megt90n000fb: { box: [0, -90, 360, 90], md5: 862355bee0f7de293c370843fcf73f35 }
  mars-64:
    size_km: 30
    folder: meg064
    tiles:
      megt90n000gb: { box: [0, 0, 180, 90], md5: 0d8387099ec6caa7db1f528325d5a045 }
      megt90n180gb: { box: [180, 0, 360, 90], md5: ca62953c1aeb479a51c1264dbad64c38 }
      megt00n000gb: { box: [0, -90, 180, 0], md5: affbbaddb1eb717ef6af99b128874acd }
      megt00n180gb: { box: [180, -90, 360, 0], md5: 88e8fb42f54ab642034058e92bc7f610 }
  mars-128:
    size_km: 30
    folder: meg128
    tiles:
      megt88n000hb: { box: [0, 44, 90, 88], md5: 624d06bed9d87e9f4018580c0541441a }
      megt88n090hb: { box: [90, 44, 180, 88], md5: 06c26dd17619099d88bb6c88cf81ad94 }
      megt88n180hb: { box: [180, 44, 270, 88], md5: 5ea3c101064099c97baf6415d2523944 }
      megt88n270hb: { box: [270, 44, 360, 88], md5: c5f8c7bbd423aafaab843e7ac1c3dafb }
      megt44n000hb: { box: [0, 0, 90, 44], md5: 904caea41a1db3a2450cc9497b21c3cc }
      megt44n090hb: { box: [90, 0, 180, 44], md5: fccf8f3707d37684261b840ffe639754 }
      megt44n180hb: { box: [180, 0, 270, 44], md5: fdf5d1f06303acd040b3a37c9feee955 }
      megt44n270hb: { box: [270, 0, 360, 44], md5: e8e505db406d7b96c0e690b1682152ce }
      megt00n000hb: { box: [0, -44, 90, 0], md5: e3ded630cdc038b11a915a1bb5ab44aa }
      megt00n090hb: { box: [90, -44, 180, 0], md5: 1f2c70c407976dd22e79dfbb3469ebf1 }
      megt00n180hb: { box: [180, -44, 270, 0], md5: c23ef690ec423ac06756e4f97bf68d89 }
      megt00n270hb: { box: [270, -44, 360, 0], md5: 68096468dcc074a4f61bb9a1269670d7 }
      megt44s000hb: { box: [0, -88, 90, -44], md5: 38b8e804313b35a6d4689fef6e46f254 }
      megt44s090hb: { box: [90, -88, 180, -44], md5: ff41b5a352d2adec28da54ff2de76cc8 }
      megt44s180hb: { box: [180, -88, 270, -44], md5: 52ee54c45992fafa309307266542d95d }
      megt44s270hb: { box: [270, -88, 360, -44], md5: 76cc347eefb0da4475c974008f6ab374 }
  mars: *mars
