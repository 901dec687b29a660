--- A made-up job log with a made-up record, for studies that were given no real one.
---
--- Its centre does what no scheduler of the simulator does by default, as real ones do: it favours wide jobs, and holds
--- some back for hours, as dependencies and limits per user would.
local log = {}

local HELD_SHARE, MEAN_HOLD = 0.2, 6 * 3600

---@param seed integer
---@return workload.Workload
function log.with_record(seed)
  local jobs = workload.generate({ model = "mira", jobs = 5000, nodes = 384, load = 0.8, seed = seed })
  local random = stats.random(seed)
  local released = jobs:with("submit", function(job)
    local hold = random:chance(HELD_SHARE) and random:exponential(MEAN_HOLD) or 0
    return job.submit + math.floor(hold)
  end)
  local ran = sim.run({ workload = released, queue_order = "largest" }).jobs
  local ids, starts, start_of = ran:col("id"), ran:col("start"), {}
  for i = 1, #ran do
    start_of[ids[i]] = starts[i]
  end
  return jobs:with("recorded_start", function(job) return start_of[job.id] end)
end

return log
