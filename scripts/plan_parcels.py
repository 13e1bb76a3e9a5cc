"""Name the blocks in which parcels are cut."""

from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels.blocks import write_blocks
from terrasift.ground.parcels.plan_parcels import blocks_by_content
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job


def main(job: Job) -> None:
    method, options = job.about("cut_parcels")["method"], job.options(ParcelOptions)
    blocks = blocks_by_content(plan_of(job), options, method, job.folder.checksums.of)
    write_blocks(blocks, job.output["blocks"])
