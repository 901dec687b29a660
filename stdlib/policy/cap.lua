--- Rules for power caps. Each reads only the profile, so policy.cached makes it as fast as the built-in one.
---@type table<string, fun(job: sim.Job, profile: power.Profile): number|table|nil>
local cap = {}

---@param profile power.Profile
---@param objective "energy"|"edp"
---@return number|table
local function best(profile, objective)
  local choice = profile:optimize({ objective = objective, interval = false })
  return choice.cap or { cpu = choice.cpu_cap, gpu = choice.gpu_cap }
end

function cap.max()
  return nil -- the profile's top cap
end

function cap.energy(_, profile) return best(profile, "energy") end

function cap.edp(_, profile) return best(profile, "edp") end

return cap
