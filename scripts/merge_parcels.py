"""Merge the blocks of parcels."""

from terrasift.ground.options import ParcelOptions
from terrasift.ground.parcels.blocks import CutBlock, read_blocks
from terrasift.ground.parcels.files import write_working_parcels
from terrasift.ground.parcels.merge_parcels import merge_parcels
from terrasift.ground.sites.plan_file import plan_of
from terrasift.runtime.job import Job
from terrasift.runtime.record import BLOCK_FILE
from terrasift.runtime.working import read_store


def main(job: Job) -> None:
    names, out = read_blocks(job.input["blocks"]), job.folder.path
    blocks = [read_store(CutBlock, out / BLOCK_FILE.format(batch=name)) for name in names]
    parcels = merge_parcels(blocks, plan_of(job), job.options(ParcelOptions))
    write_working_parcels(parcels, job.output["parcels"])
