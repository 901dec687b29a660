-- A frequency that rises with the queue: spare the nodes while few jobs wait, and hurry when many do.
local experiment = require("aging.experiment")

local args = cli.parse({
  about = "Set a frequency that rises with the queue against the parallel rule, and against hurrying always.",
  out = false,
  flags = experiment.flags({
    { name = "boost", type = "positive", default = 0.3, help = "the most that is added, in GHz, up to 0.5" },
    { name = "queue", type = "count", default = 100, help = "the number of waiting jobs that gets all of it" },
  }),
})
if args.boost > 0.5 then
  cli.fail("--boost may be at most 0.5, as the machine runs no faster than 3 GHz")
end

---@param nodes sim.NodeSet
---@param s sim.Simulation
---@return number
local function rising(nodes, _, s)
  return aging.parallel_frequency(nodes:models()) + args.boost * math.min(1, s.queued / args.queue)
end

local always = policy.cached(function(nodes) return aging.parallel_frequency(nodes:models()) + args.boost end)

local runs = sweep.run({
  over = {
    batch = experiment.batches(experiment.jobs(args)),
    rule = { "parallel", policy.named("rising", rising), policy.named("always boosted", always) },
  },
  each = function(p) return experiment.run({ workload = p.batch, frequency = p.rule }) end,
})

local metrics = { "lifetime_work", "mean_wait", "makespan" }
local changes =
  stats.compare(runs, { by = "rule", baseline = "parallel", pair = "batch", metric = metrics, relative = true })
print("\nChanges from the parallel rule, with 95% intervals")
print(experiment.tabulate(changes, "rule"):format())
