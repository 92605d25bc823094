"""Draw the figures, and write their captions beside them."""

from hubless.pipeline.job import running

with running(snakemake) as job:
    import json
    from pathlib import Path

    from hubless.formats.atomic import atomic_output, write_text
    from hubless.pipeline.records import read_record
    from hubless.reporting.experiments import by_stem, experiments_of
    from hubless.reporting.figures.gallery import draw, draw_sweep
    from hubless.reporting.leads import read_leads
    from hubless.reporting.measures import Measures

    experiments = experiments_of(job.params["experiments"], job.input)
    measures = Measures(job.input.metrics, {one.name: one.point for one in experiments})
    folder, captions = Path(job.output.captions).parent, {}
    for stem, names in job.params["figures"].items():
        if shown := [one for one in experiments if one.name in names]:
            svg, captions[f"{stem}.svg"] = draw(stem, shown, measures, by_stem(job.input.theory))
            write_text(folder / f"{stem}.svg", svg)
        else:  # An earlier config may have drawn it.
            (folder / f"{stem}.svg").unlink(missing_ok=True)
    for stem, key in job.params["sweeps"].items():
        leads = read_leads(job.input.leads)
        svg, captions[f"{stem}.svg"], pdf = draw_sweep(key, experiments, measures, leads)
        write_text(folder / f"{stem}.svg", svg)
        with atomic_output(folder / f"{stem}.pdf") as scratch:
            scratch.write_bytes(pdf)
    for file in folder.glob("sweep-*"):
        if file.stem not in job.params["sweeps"] and read_record(file.as_posix()):
            file.unlink()
    write_text(job.output.captions, json.dumps(captions, ensure_ascii=False, indent=2) + "\n")
