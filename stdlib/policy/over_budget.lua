--- Responses to a draw that is over the budget.
local over_budget = {}

--- The job that started last, and of several the one that was submitted last.
---@param s sim.Simulation
---@return sim.Job?
local function newest(s)
  local latest ---@type sim.Job?
  for _, job in ipairs(s.running) do
    if not latest or job.start > latest.start or job.start == latest.start and job.index > latest.index then
      latest = job
    end
  end
  return latest
end

---@param s sim.Simulation
function over_budget.evict(s)
  while s.power > s.budget * (1 + 1e-10) and newest(s) do
    s:evict(assert(newest(s)))
  end
end

return over_budget
