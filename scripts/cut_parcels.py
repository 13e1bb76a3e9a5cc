"""Cut and measure the parcels of one block."""

from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels.blocks import read_blocks
from terrasift.ground.parcels.cut_parcels import cut_block
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job
from terrasift.runtime.working import write_store


def main(job: Job) -> None:
    block = read_blocks(job.input["blocks"])[job.batch]
    write_store(cut_block(plan_of(job), block, job.options(ParcelOptions)), job.output["block"])
