from corecircuit.circuits.behaviour import Behaviour
from corecircuit.circuits.regroup import refine_groups
from corecircuit.circuits.settings import CoarseGraining
from corecircuit.circuits.task import Task
from corecircuit.jobs import job
from corecircuit.networks.network import Network
from corecircuit.states.given import write_groups

with job(snakemake):
    files, output, params = snakemake.input, snakemake.output, snakemake.params
    network, clusters = Network.load(files.network), Behaviour.load(files.clusters)
    task = refine_groups(Task.of(network, clusters, CoarseGraining(**params.settings)))
    behaviour, plan = task.behaviour, task.checked_plan()
    behaviour.save(output.behaviour)
    task.yardstick.save(output.yardstick)
    write_groups(behaviour.groups, output.groups)
    (plan.piloted(plan.scorer(params.scores)) if params.pilot else plan).save(output.plan)
