--- Made-up sweeps of power caps, for studies that were given no measurements.
---
--- Each device draws a fixed 55 W, and the rest with the cube of its clock. A cap slows the clock, and only the part of
--- an app that computes slows with it, until the voltage can fall no further and the device starves. The shapes are
--- plausible for a 250 W accelerator; the figures describe none.
local sweeps = {}

local CAPS = { 100, 125, 150, 175, 200, 225, 250 }
local STATIC_WATTS = 55
local POWER_SCATTER, TIME_SCATTER = 0.01, 0.015

---@class synthetic.App
---@field name string
---@field watts number what it draws without a cap
---@field compute number the share of its time that follows the clock
---@field seconds number its run time without a cap

---@type synthetic.App[]
local APPS = {
  { name = "dense-solver", watts = 248, compute = 0.95, seconds = 120 },
  { name = "training", watts = 235, compute = 0.8, seconds = 300 },
  { name = "particles", watts = 210, compute = 0.65, seconds = 200 },
  { name = "stencil", watts = 190, compute = 0.35, seconds = 90 },
  { name = "sparse-solver", watts = 160, compute = 0.2, seconds = 150 },
  { name = "graph-search", watts = 98, compute = 0.5, seconds = 60 },
}

--- The power and run time of an app under a cap, without scatter.
---@param app synthetic.App
---@param cap number
---@return number watts, number seconds
local function respond(app, cap)
  local watts = (cap ^ -12 + app.watts ^ -12) ^ (-1 / 12) -- the lesser of the two, with a rounded knee
  local clock = ((watts - STATIC_WATTS) / (app.watts - STATIC_WATTS)) ^ (1 / 3)
  local starved = math.max(0, 1 - (watts - STATIC_WATTS) / (0.45 * (app.watts - STATIC_WATTS)))
  return watts, app.seconds * (1 - app.compute + app.compute / clock) * (1 + 2 * starved ^ 2)
end

--- Three runs of six apps at each cap from 100 to 250 W.
---@param seed? integer
---@return frame.Frame runs with the columns app, cap, power and time
function sweeps.generate(seed)
  local random, runs = stats.random(seed or 1, "sweeps"), {}
  for _, app in ipairs(APPS) do
    for _, cap in ipairs(CAPS) do
      local watts, seconds = respond(app, cap)
      for _ = 1, 3 do
        runs[#runs + 1] = {
          app = app.name,
          cap = cap,
          power = watts * random:normal(1, POWER_SCATTER),
          time = seconds * random:normal(1, TIME_SCATTER),
        }
      end
    end
  end
  return frame.new(runs, { units = { cap = "W", power = "W", time = "s" } })
end

--- The profiles of the user's file. Without one they are synthetic, and a line on the screen says so.
---@param path? string
---@param options? table for power.read
---@param seed? integer
---@return power.Profiles
function sweeps.profiles(path, options, seed)
  if path then
    return power.read(path, options)
  end
  print("The power sweeps are synthetic. Give your own with --sweeps FILE (columns app, cap, power, time).")
  return power.fit(sweeps.generate(seed))
end

--- Gives each job without a profile the app of one at random, since few job logs say what ran.
---@param jobs workload.Workload
---@param profiles power.Profiles
---@param seed? integer
---@return workload.Workload
function sweeps.assign(jobs, profiles, seed)
  local random, apps = stats.random(seed or 1, "apps"), profiles:names()
  return jobs:with("app", function(job)
    local drawn = random:choice(apps)
    return job.app and profiles:find(tostring(job.app)) and tostring(job.app) or drawn
  end)
end

return sweeps
