-- Time a job on real worker processes that are killed at random, in each mode of replication.
-- This is figure 5 of Simon and Dorband's paper, whose tasks take one second: pass --task 1 for that.
local args = cli.parse({
  about = "Time a job on real worker processes that are killed at random, in each mode of replication.",
  flags = {
    { name = "tasks", type = "count", default = 100, help = "tasks in the job" },
    { name = "workers", type = "count", default = 8, help = "worker processes in each pool" },
    { name = "task", type = "duration", default = 0.1, help = "how long a task takes; 1 in the paper" },
    {
      name = "rates",
      type = "share",
      default = { 0, 0.1, 0.2, 0.3 },
      help = "failures of a worker in one task's time",
    },
    { name = "modes", choices = { "fast", "adaptive", "resilient" }, default = { "fast", "adaptive", "resilient" } },
    { name = "repeats", type = "count", default = 1, help = "runs of each case, for error bars" },
    { name = "seed", type = "integer", default = 1, help = "decides when workers are killed" },
  },
})
if args.task < 0.05 then
  cli.fail("--task must be at least 0.05 s, or starting a worker again would take longer than a task")
end

local ideal = math.ceil(args.tasks / args.workers) * args.task
local sleeps = {}
for i = 1, args.tasks do
  sleeps[i] = args.task
end

---@type table[]
local runs = {}

--- Runs the job in a pool for each mode. The tasks only sleep, so the pools can run side by side.
---@param rate number
---@param seed integer
local function measure(rate, seed)
  local pools, jobs = {}, {}
  for i, mode in ipairs(args.modes) do
    local faults = { mttf = rate > 0 and args.task / rate or nil, seed = seed }
    pools[i] = replica.start({ workers = args.workers, faults = faults })
    jobs[i] = pools[i]:submit("sleep", sleeps, { mode = mode })
  end
  for i, pool in ipairs(pools) do
    jobs[i]:wait()
    local job, log = pool:jobs()[1], pool:log()
    runs[#runs + 1] = {
      mode = args.modes[i],
      rate = rate,
      seed = seed,
      time = job.elapsed,
      attempts = #log,
      lost = #log:where({ outcome = "lost" }),
      given_up = job.errors,
    }
    pool:close()
  end
end

print(("A synthetic job: %d tasks that sleep for %g s, on %d workers."):format(args.tasks, args.task, args.workers))
print(("Without failures or overhead it would take %g s.\n"):format(ideal))
for _, rate in ipairs(args.rates) do
  for repetition = 1, args.repeats do
    measure(rate, args.seed + repetition - 1)
  end
end

local all = frame.new(runs)
local means = all
  :group("mode", "rate")
  :summarize({
    time = { "mean", "time" },
    low = { "min", "time" },
    high = { "max", "time" },
    attempts = { "mean", "attempts" },
    lost = { "mean", "lost" },
  })
  :with("over_ideal", function(row) return row.time / ideal end)
print(means:select("mode", "rate", "time", "over_ideal", "attempts", "lost"):sort("mode", "rate"))

local points = {}
for i = 1, #means do
  points[i] = means[i]
end
for _, rate in ipairs(args.rates) do
  points[#points + 1] = { mode = "ideal", rate = rate, time = ideal, low = ideal, high = ideal }
end
plot
  .line(frame.new(points), {
    x = "rate",
    y = "time",
    by = "mode",
    low = "low",
    high = "high",
    title = ("%d tasks of %g s on %d workers"):format(args.tasks, args.task, args.workers),
    xlabel = "failures of a worker in one task's time",
    ylabel = "time to finish the job (s)",
  })
  :save(cli.output(args, "time.png"))
all:write(cli.output(args, "runs.csv"))
print(("\nSaved time.png and runs.csv in %s."):format(cli.output(args)))
