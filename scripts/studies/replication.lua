-- Time a job on real worker processes that are killed at random, in each mode of replication.
-- This is figure 5 of Simon and Dorband's paper. It takes under a minute; --task 0.2 is quicker, but then the time
-- to start a killed worker again weighs more.
local args = cli.parse({
  about = "Time a job on real worker processes that are killed at random, in each mode of replication.",
  flags = {
    { name = "tasks", type = "count", default = 100, help = "tasks in the job" },
    { name = "workers", type = "count", default = 8, help = "worker processes in each pool" },
    { name = "task", type = "duration", default = 1, help = "how long a task takes" },
    {
      name = "rates",
      type = "share",
      default = { 0, 0.1, 0.2, 0.3 },
      help = "failures of a worker in one task's time",
    },
    {
      name = "modes",
      choices = { "fast", "adaptive", "resilient" },
      default = { "fast", "adaptive", "resilient" },
      help = "of replication",
    },
    { name = "repeats", type = "count", default = 1, help = "runs of each case, for error bars" },
    { name = "format", default = "png", choices = { "png", "svg", "pdf" }, help = "of the figures" },
    { name = "seed", type = "integer", default = 1, help = "decides when workers are killed" },
  },
})
if args.task < 0.05 then
  cli.fail("--task must be at least 0.05 s, or starting a worker again would take longer than a task")
end

local WORKERS_AT_ONCE = 100 -- they only sleep, so they need not have a core each

local ideal = math.ceil(args.tasks / args.workers) * args.task
local sleeps = {}
for i = 1, args.tasks do
  sleeps[i] = args.task
end

---@type { mode: string, rate: number, seed: integer, [string]: any }[]
local cases = {}
for repetition = 1, args.repeats do
  for _, rate in ipairs(args.rates) do
    for _, mode in ipairs(args.modes) do
      cases[#cases + 1] = { mode = mode, rate = rate, seed = args.seed + repetition - 1 }
    end
  end
end

--- Runs some of the cases side by side, each in a pool of its own, and adds to each what was measured.
---@param first integer
---@param last integer
local function measure(first, last)
  local pools, jobs = {}, {}
  for i = first, last do
    local mttf = cases[i].rate > 0 and args.task / cases[i].rate or nil
    pools[i] = replica.start({ workers = args.workers, faults = { mttf = mttf, seed = cases[i].seed } })
  end
  for i = first, last do
    jobs[i] = pools[i]:submit("sleep", sleeps, { mode = cases[i].mode })
  end
  for i = first, last do
    jobs[i]:wait()
    local case, job, log = cases[i], pools[i]:jobs()[1], pools[i]:log()
    case.time = job.elapsed -- by the manager's clock, so waiting for the other pools does not count
    case.attempts = #log
    case.lost = #log:where({ outcome = "lost" })
    case.given_up = job.errors
    pools[i]:close()
  end
end

print(("A synthetic job: %d tasks that sleep for %g s, on %d workers."):format(args.tasks, args.task, args.workers))
print(("Without failures or overhead it would take %g s."):format(ideal))
print("The rate is a worker's failures in one task's time.\n")
local at_once = math.max(1, math.floor(WORKERS_AT_ONCE / args.workers))
for first = 1, #cases, at_once do
  measure(first, math.min(first + at_once - 1, #cases))
end

local all = frame.new(cases)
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
  :save(cli.output(args, "time." .. args.format))
all:write(cli.output(args, "runs.csv"))
print(("\nSaved time.%s and runs.csv in %s."):format(args.format, cli.output(args)))
