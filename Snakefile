# terrasift's workflow, for `snakemake` in a checkout.


include: "workflow/Snakefile"
