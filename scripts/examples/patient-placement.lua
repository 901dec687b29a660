-- A placement in Lua that closes part of the gap between strict placement and the bound on lifetime work.
local experiment = require("aging.experiment")

local args = cli.parse({
  about = "Set patient placement against strict placement, with what it costs in makespan and waiting.",
  out = false,
  flags = experiment.flags({
    { name = "whole-life", type = "boolean", help = "also run each until the last node dies" },
    { name = "jobs", type = "count", default = 100000, help = "about how many that takes; short ones are lengthened" },
  }),
})
local nodes, jobs = experiment.machine(), experiment.jobs(args)
local group_size = nodes.groups[1].nodes

--- Strict placement starts a job that is wider than a group as soon as enough nodes are free, often in all three
--- groups. This makes it wait for the coolest nodes, so that it mixes no more groups than it must.
---@param job sim.Job
---@param free sim.NodeSet
---@param s sim.Simulation
---@return sim.NodeSet?
local function patient(job, free, s)
  if job.need <= group_size then
    return policy.lua.place.strict(job, free, s)
  end
  local coolest = s.nodes:first(job.need)
  return #(coolest * free) == job.need and coolest or nil
end
local placements = { "strict", policy.named("patient", patient) }

local runs = sweep.run({
  over = { batch = experiment.batches(jobs), place = placements },
  each = function(p) return experiment.run({ workload = p.batch, place = p.place, frequency = "parallel" }) end,
})
local metrics = { "lifetime_work", "makespan", "mean_wait", "max_wait" }
local how = { by = "place", baseline = "strict", pair = "batch", metric = metrics, relative = true }
print("\nChanges from strict placement, with 95% intervals. One that spans 0 does not show a difference.")
print(experiment.tabulate(stats.compare(runs, how), "place"):format())
local gap = experiment.bound(nodes) / runs:where({ place = "strict" }):col("lifetime_work"):mean() - 1
print(("The bound on lifetime work is at %+.2f%%."):format(100 * gap))

-- A policy can flatter the extrapolation from short runs. A whole life shows whether the work gets done.
if args.whole_life then
  print("")
  local endless = experiment.lengthen(jobs, args.jobs):repeated()
  local lives = sweep.run({
    over = { place = placements },
    each = function(p)
      local life = { workload = endless, backlog = 200, stop = { alive = 0 }, idle_wear = true }
      life.place, life.frequency = p.place, "parallel"
      return experiment.run(life)
    end,
  })
  print(("Over one whole life, the work done changes by %+.2f%%."):format(100 * (lives[2].work / lives[1].work - 1)))
end
